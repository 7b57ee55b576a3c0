use std::io;
use std::process::{Command, ExitStatus};

pub fn thumbnail(image: &str) -> io::Result<ExitStatus> {
    Command::new("sh").arg("-c").arg(format!("convert {image} small.png")).status()
}
