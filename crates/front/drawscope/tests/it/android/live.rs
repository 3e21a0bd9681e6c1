//! The routes that the web UI's capture dialog calls.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{GAME, Phone, SERIAL, assert_says, eventually, finish, signal};

struct Server(String);

impl Server {
    fn ask(&self, method_and_path: &str, body: &Value) -> Value {
        let (host, body) = (&self.0, body.to_string());
        let mut stream = TcpStream::connect(host).unwrap();
        let headers =
            format!("Host: {host}\r\nContent-Type: application/json\r\nConnection: close");
        let length = body.len();
        write!(
            stream,
            "{method_and_path} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    fn get(&self, path: &str) -> Value {
        self.ask(&format!("GET /api/{path}"), &json!({}))["data"].clone()
    }

    /// The job, once it has ended.
    fn job(&self, path: &str, body: Value) -> Value {
        let started = self.ask(&format!("POST /api/{path}"), &body);
        let route = format!("jobs/{}", started["data"]["jobId"].as_str().expect(path));
        eventually(|| !self.get(&route)["finishedAt"].is_null());
        self.get(&route)
    }
}

#[test]
fn an_app_is_listed_launched_and_captured() {
    let phone = Phone::new();
    let before = phone.state();
    let mut child = phone.spawn("--json serve --port 0 --measure-for 0.2");
    let printed = serde_json::Deserializer::from_reader(child.stdout.as_mut().unwrap());
    let serving: Value = printed.into_iter().next().unwrap().unwrap();
    let server = Server(serving["url"].as_str().unwrap().replace("http://", ""));
    let outcome = std::panic::catch_unwind(|| {
        assert_eq!(server.get("devices")[1], json!({"serial": SERIAL, "state": "device"}));
        assert_eq!(server.job("connect", json!({"deviceId": SERIAL}))["status"], "Completed");
        assert_eq!(server.get("device")["connectedDevice"], SERIAL);
        assert_eq!(server.get("app/packages"), json!([GAME]));
        let activity = server.get(&format!("app/activities?package={GAME}"))[0].clone();
        assert_eq!(activity, "com.example.game/com.example.game.Main");

        let failed = server.job("session/launch", json!({"packageActivity": "demo"}));
        assert_says(failed["error"].as_str().unwrap(), &["demo is not installed"]);
        let launched = server.job("session/launch", json!({"packageActivity": activity}));
        assert_eq!(launched["status"], "Completed", "{launched}");
        let captured = server.job("capture", json!({}));
        assert_eq!(captured["result"]["drawCount"], 40, "{captured}");
        assert_eq!(captured["result"]["name"], GAME);
    });
    signal("TERM", &child.id().to_string());
    finish(child, 0);
    outcome.unwrap();
    assert_eq!(phone.state(), before);
}
