//! The program, run as a user would.

use std::path::Path;
use std::process::{Command, Output, Stdio};

fn tercio(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tercio"));
    command.current_dir(folder).args(words.split_whitespace()).env_remove("DISPLAY");
    command
}

fn succeed(folder: &Path, words: &str) -> String {
    let Output { status, stdout, stderr } = tercio(folder, words).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn group_names_stay_text_in_a_trace_and_a_plot_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let groups = r#"{ name = "=1+1", positions = [[1, 2]] }, { name = 'a, "b"', positions = [[3, 2]] }"#;
    std::fs::write(folder.path().join("a.toml"), crate::run::text([8, 4], "", groups, "")).unwrap();
    let summary: serde_json::Value =
        serde_json::from_str(&succeed(folder.path(), "sim a.toml --seconds 0 --trace a.csv --plot a.png --json"))
            .unwrap();
    assert_eq!((&summary["units"], &summary["ticks"]), (&2.into(), &0.into()));
    let trace = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert_eq!(
        trace,
        "time,unit,group,x,y\n0.0000,0,\"'=1+1\",1.0000,2.0000\n0.0000,1,\"a, \"\"b\"\"\",3.0000,2.0000\n"
    );
    assert_eq!(image::image_dimensions(folder.path().join("a.png")).unwrap(), (1400, 700));
}

#[test]
fn path_repairs_after_each_edit() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.map"), "type octile\nheight 2\nwidth 4\nmap\n....\n....\n").unwrap();
    std::fs::write(folder.path().join("edits"), "block 2 0 1 2\nClear 2 1 1 1\n\nstart 3 1\n").unwrap();
    let rows = succeed(folder.path(), "path a.map --from 0,0 --to 3,0 --edits edits");
    assert_eq!(
        rows.lines().map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>(),
        ["length", "3.000000", "inf", "4.414214", "1.000000"]
    );
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    for (words, code, cause) in [
        ("sim nowhere.toml", 1, "nowhere.toml"),
        ("sim seige", 1, "siege"),
        ("formation blob", 1, "wedge"),
        ("sim siege --every 0", 2, "--every"),
    ] {
        let output = tercio(&std::env::temp_dir(), words).output().unwrap();
        assert!(
            output.status.code() == Some(code) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{words}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child =
        tercio(&std::env::temp_dir(), "formation square --count 200000").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_message() {
    let output = tercio(&std::env::temp_dir(), "sim corridor --trace /dev/full").output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("/dev/full: No space"));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_default_demo_runs_and_reports() {
    assert!(succeed(&std::env::temp_dir(), "").starts_with("988 of 988 units in place, and 12 on patrol"));
}

#[cfg(unix)]
#[test]
fn no_output_replaces_an_input_or_another_output_by_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let scenario = "version = 1\nseconds = 1\nmap.file = 'a.map'\ngroup = [{ name = 'a', count = 1, at = [1, 1] }]\n\
        event = [{ time = 0, action = 'move', group = 'a', to = [2, 1], formation = 'image', image = 'sun.png' }]";
    std::fs::write(at("a.toml"), scenario).unwrap();
    std::fs::write(at("a.map"), "type octile\nheight 2\nwidth 4\nmap\n....\n....\n").unwrap();
    std::fs::copy("assets/pictures/sun.png", at("sun.png")).unwrap();
    std::fs::hard_link(at("a.map"), at("hard")).unwrap();
    std::os::unix::fs::symlink("a.toml", at("soft")).unwrap();
    std::os::unix::fs::symlink("new", at("dangling")).unwrap();
    let contents = || {
        let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = contents();
    for (words, cause) in [
        ("sim a.toml --save soft", "`--save` would replace"),
        ("sim a.toml --trace fine.csv --plot hard", "`--plot` would replace"),
        ("sim soft --plot ./sun.png", "`--plot` would replace"),
        ("formation sun.png --preview sun.png", "`--preview` would replace"),
        ("sim a.toml --trace new --save dangling", "`--trace` and `--save` would both"),
        ("sim a.toml --trace fine.csv --plot nowhere/a.png", "nowhere/a.png"),
    ] {
        let output = tercio(folder.path(), words).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{words}: {output:?}");
        assert!(output.status.code() == Some(1) && contents() == before, "{words}");
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_a_read_only_one_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    for (mode, is_replaced) in [(0o600, true), (0o664, true), (0o444, false)] {
        std::fs::write(&path, "old").unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
        let output = tercio(folder.path(), "sim corridor --seconds 0 --trace a.csv").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("read-only"), !is_replaced);
        assert_eq!(std::fs::read(&path).unwrap() != b"old", is_replaced);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}
