//! Real processes and sockets. The test itself plays the layer's end of a connection.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use drawscope_protocol::{Command, Event, receive, send};
use drawscope_target::{Launch, Layer, Message, Target};

const PATIENCE: Duration = Duration::from_secs(60);

fn launch(command: &[&str]) -> Result<Target, String> {
    let command = command.iter().map(Into::into).collect();
    let layer = Layer::Embedded(b"no test here loads it");
    Target::launch(&Launch {
        command,
        layer,
        gles: drawscope_target::Gles::Off,
        shares_stdin: true,
        owner: None,
    })
    .map_err(|error| error.to_string())
}

fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Runs a script that writes one line to the file `$0`, and returns that line too.
fn script(text: &str) -> (Target, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("line");
    let target = launch(&["sh", "-c", text, file.to_str().unwrap()]).unwrap();
    let line = eventually(|| fs::read_to_string(&file).ok().filter(|line| line.ends_with('\n')));
    (target, line.trim().to_owned())
}

fn is_running(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn what_cannot_be_started_is_named() {
    let missing = launch(&["no-such-program"]).err().unwrap();
    assert!(missing.contains("no-such-program") && missing.contains("not found"), "{missing}");
    assert!(launch(&["/"]).err().unwrap().contains("Permission denied"));
    let launch = Launch {
        command: vec!["true".into()],
        layer: Layer::Folder("/nowhere".into()),
        gles: drawscope_target::Gles::Off,
        shares_stdin: true,
        owner: None,
    };
    assert!(Target::launch(&launch).err().unwrap().to_string().contains("/nowhere/libdrawscope"));
}

#[test]
fn an_exit_is_put_in_words() {
    for (text, words) in [
        ("exit 0", "exited"),
        ("exit 3", "exited with status 3"),
        ("ulimit -c 0; kill -SEGV $$", "crashed with signal 11 (SIGSEGV)"),
        ("kill -KILL $$", "was ended by signal 9 (SIGKILL)"),
    ] {
        let exit = launch(&["sh", "-c", text]).unwrap().exit(PATIENCE).unwrap();
        assert_eq!(exit.to_string(), words);
    }
}

#[test]
fn a_launchers_children_are_followed_and_ended_even_if_they_resist() {
    let (mut target, ids) =
        script("trap '' TERM; sleep 300 & a=$!; setsid sleep 300 & echo $a $! > $0");
    assert!(target.exit(PATIENCE).unwrap().is_success());
    assert!(!target.is_gone());
    assert!(ids.split(' ').all(is_running));
    drop(target);
    eventually(|| (!ids.split(' ').any(is_running)).then_some(()));
}

#[test]
fn the_layers_folder_lasts_only_as_long_as_an_app_that_is_left_running() {
    let text = "d=${DRAWSCOPE_SOCKET%/*}; echo $d > $0; while [ -f $d/drawscope.json ]; do sleep 0.1; done";
    let (target, folder) = script(text);
    drop(target);
    assert!(!Path::new(&folder).exists());

    let (target, folder) = script(text);
    let folder = Path::new(&folder);
    target.leave_running();
    launch(&["true"]).unwrap();
    assert!(UnixStream::connect(folder.join("socket")).is_err());
    // This ends the script, after which a launch clears the folder away.
    fs::remove_file(folder.join("drawscope.json")).unwrap();
    eventually(|| launch(&["true"]).ok().filter(|_| !folder.exists()));
}

#[test]
fn listening_to_one_connection_keeps_what_the_others_say() {
    let (mut target, socket) = script("echo $DRAWSCOPE_SOCKET > $0; exec sleep 300");
    let mut first = UnixStream::connect(&socket).unwrap();
    send(&mut first, &Event::Ran).unwrap();
    let (id, _) = target.next(PATIENCE).unwrap();

    let mut second = UnixStream::connect(&socket).unwrap();
    send(&mut second, &Event::Note("second".into())).unwrap();
    send(&mut second, &"not an event").unwrap();
    assert!(target.next_from(id, Duration::from_millis(100)).is_none());
    target.send(id, &Command::Resume);
    assert_eq!(receive::<Command>(&mut first).unwrap(), Command::Resume);
    drop(first);
    assert!(matches!(target.next_from(id, PATIENCE), Some(Message::Closed(None))));

    let (other, note) = target.next(PATIENCE).unwrap();
    assert!(other != id && matches!(note, Message::Event(Event::Note(text)) if text == "second"));
    assert!(matches!(target.next(PATIENCE), Some((_, Message::Closed(Some(_))))));
}
