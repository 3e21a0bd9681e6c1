use std::process::Command;

use crate::project::Project;

#[test]
fn bash_completes_commands_flags_and_values() {
    let project = Project::new();
    let script = project.command(&["completions", "bash"]).output().unwrap().stdout;
    let script = String::from_utf8(script).unwrap();
    let complete = |words: &str| {
        let ask = format!(
            "{script}\nCOMP_WORDS=(drawscope {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _drawscope drawscope \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"
             echo \"${{COMPREPLY[@]}}\""
        );
        let file = project.scratch().join("complete.bash");
        std::fs::write(&file, ask).unwrap();
        String::from_utf8(Command::new("bash").arg(file).output().unwrap().stdout).unwrap()
    };
    assert_eq!(complete("rec"), "record\n");
    assert_eq!(complete("record --measure"), "--measure-for\n");
    assert_eq!(complete("export --format par"), "parquet\n");
}
