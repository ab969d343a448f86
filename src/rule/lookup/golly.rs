//! Where an installed Golly keeps its rule files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folders of rule files that Golly has on this machine: the user's own, then those that came
/// with it.
pub fn rule_folders() -> Vec<PathBuf> {
    rule_folders_on(env::consts::OS, |name| env::var_os(name))
}

fn rule_folders_on(system: &str, variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let place = |text: &str| match text.strip_prefix('$') {
        Some(text) => {
            let (name, rest) = text.split_once('/').unwrap_or((text, ""));
            let mut start = variable(name).filter(|value| !value.is_empty())?;
            start.push("/");
            Some(Path::new(&start).join(rest))
        }
        None => Some(PathBuf::from(text)),
    };
    // Outside Linux's packages, Golly is a folder such as `golly-4.3-win-64bit`, put anywhere.
    let (settings, parents): (_, &[_]) = match system {
        "windows" => (
            "$APPDATA/Golly",
            &[
                "$ProgramFiles",
                "$ProgramFiles(x86)",
                "$LOCALAPPDATA/Programs",
                "$SystemDrive",
                "$USERPROFILE",
                "$USERPROFILE/Desktop",
                "$USERPROFILE/Documents",
                "$USERPROFILE/Downloads",
            ],
        ),
        // A look into Desktop, Documents or Downloads would make macOS ask for permission.
        "macos" => (
            "$HOME/Library/Application Support/Golly",
            &["/Applications", "$HOME/Applications", "$HOME"],
        ),
        _ => (
            "$HOME/.golly",
            &[
                "$HOME/.local/share",
                "/usr/local/share",
                "/usr/share",
                "/opt",
                "$HOME",
                "$HOME/Downloads",
            ],
        ),
    };
    let own = place(settings).map(|at| chosen_folder(&at).unwrap_or_else(|| at.join("Rules")));
    let installed = place("$GOLLY_HOME")
        .map(|home| vec![home])
        .unwrap_or_else(|| {
            let parents = parents.iter().filter_map(|parent| place(parent));
            let mut homes = homes_on_path(variable("PATH").unwrap_or_default());
            homes.extend(parents.flat_map(|parent| homes_in(&parent)));
            homes
        });
    let mut folders = Vec::new();
    for folder in own
        .into_iter()
        .chain(installed.iter().map(|home| home.join("Rules")))
    {
        if folder.is_dir() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

/// The folder for their own rules that the user has chosen in Golly's preferences.
fn chosen_folder(settings: &Path) -> Option<PathBuf> {
    let preferences = fs::read(settings.join("GollyPrefs")).ok()?;
    let preferences = String::from_utf8_lossy(&preferences);
    let folder = preferences
        .lines()
        .find_map(|line| line.strip_prefix("user_rules="))?;
    Some(PathBuf::from(folder)).filter(|folder| folder.is_absolute())
}

/// The folders of the Golly programs in the folders of `path`, or of what they are links to.
fn homes_on_path(path: OsString) -> Vec<PathBuf> {
    let names = ["golly", "bgolly"].map(|name| format!("{name}{}", env::consts::EXE_SUFFIX));
    let programs =
        env::split_paths(&path).flat_map(|at| names.each_ref().map(|name| at.join(name)));
    let real = programs.filter_map(|program| program.canonicalize().ok());
    real.filter_map(|program| Some(program.parent()?.to_owned()))
        .collect()
}

/// The folders in `parent` whose names start with "golly", the latest version first.
fn homes_in(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| name.to_string_lossy().to_lowercase().starts_with("golly"));
    names.sort_by(|a, b| b.cmp(a));
    // Windows unpacks an archive into a folder of its own name.
    let homes = names
        .iter()
        .map(|name| [parent.join(name), parent.join(name).join(name)]);
    homes.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_the_users_rules_before_those_of_the_latest_golly() {
        for (system, own, parent) in [
            ("linux", ".golly", ".local/share"),
            ("macos", "Library/Application Support/Golly", "Applications"),
            ("windows", "Golly", "Downloads"),
        ] {
            let home = tempfile::tempdir().unwrap();
            let expected = [
                own,
                &format!("{parent}/golly-5.0"),
                &format!("{parent}/golly-4.3/golly-4.3"),
            ]
            .map(|folder| home.path().join(folder).join("Rules"));
            expected.iter().try_for_each(fs::create_dir_all).unwrap();
            let variable = |name: &str| {
                let is_home = ["HOME", "USERPROFILE", "APPDATA"].contains(&name);
                is_home.then(|| home.path().into())
            };
            let mut found = rule_folders_on(system, variable);
            found.retain(|folder| folder.starts_with(home.path()));
            assert_eq!(found, expected, "{system}");
        }
    }
}
