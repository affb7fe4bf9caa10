use std::fs;

use secateur_table::write_atomically;

#[test]
fn a_file_is_made_and_replaced_with_nothing_left_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/file");
    write_atomically(&path, "first").unwrap();
    write_atomically(&path, "second").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "second");
    assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
}

#[test]
fn the_drafts_of_dead_writers_go_and_all_else_stays() {
    let folder = tempfile::tempdir().unwrap();
    let [dead, live, other] =
        [".secateur-a.tmp", ".secateur-b.tmp", ".tmpABCDEF"].map(|name| folder.path().join(name));
    let [_, writer, _] = [&dead, &live, &other].map(|path| fs::File::create(path).unwrap());
    writer.lock().unwrap();
    write_atomically(&folder.path().join("file"), "").unwrap();
    assert_eq!([dead, live, other].map(|path| path.exists()), [false, true, true]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_a_private_file_stays_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "first").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    write_atomically(&link, "second").unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "second");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}
