//! The script that downloads Sensory, against a server on this machine.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Output};
use std::{fs, thread};

use crate::sandbox::{Sandbox, repo_file};

/// The SHA-256 of "abc", from its standard.
const CHECKSUM: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Runs the script against a server that gives one answer.
fn download(sandbox: &Sandbox, status: &'static str, body: &'static str) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/sensory.arff", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(&stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    });
    Command::new(repo_file("scripts/download-sensory.sh"))
        .arg(sandbox.path("data/sensory.arff"))
        .envs([("SENSORY_URL", url.as_str()), ("no_proxy", "127.0.0.1")])
        .env("SENSORY_SHA256", CHECKSUM)
        .output()
        .unwrap()
}

#[test]
fn a_download_with_the_right_checksum_is_the_only_file_left() {
    let sandbox = Sandbox::new();
    let output = download(&sandbox, "200 OK", "abc");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(sandbox.read("data/sensory.arff"), "abc");
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
}

#[test]
fn a_failed_or_altered_download_leaves_no_file() {
    for (status, cause) in [("200 OK", "checksum"), ("404 Not Found", "failed")] {
        let sandbox = Sandbox::new();
        let output = download(&sandbox, status, "@relation other");
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success());
        assert!(message.contains(cause) || message.contains("needs curl or wget"), "{message}");
        assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 0);
    }
}

#[test]
fn a_file_that_is_present_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("data/sensory.arff", "mine");
    assert!(download(&sandbox, "200 OK", "other").status.success());
    assert_eq!(sandbox.read("data/sensory.arff"), "mine");
}
