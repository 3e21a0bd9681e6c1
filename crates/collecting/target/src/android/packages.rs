//! The apps on a device.

use std::fmt;
use std::str::FromStr;

use super::{AndroidError, Device, Result, refuse};

/// An app's usual way in, then those that headsets use.
const ENTRY_CATEGORIES: [&str; 3] = [
    "android.intent.category.LAUNCHER",
    "com.oculus.intent.category.VR",
    "android.intent.category.INFO",
];

/// `PACKAGE` or `PACKAGE/ACTIVITY`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppName {
    pub package: String,
    /// With its package in front, if it was given as ".Main".
    pub activity: Option<String>,
}

impl FromStr for AppName {
    type Err = AndroidError;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |name: &str, is_letter: fn(char) -> bool| {
            name.split('.').all(|part| !part.is_empty() && part.chars().all(is_letter))
        };
        // `pm list packages` prints this in front of each name.
        let name = text.trim().trim_start_matches("package:");
        let (package, activity) =
            name.split_once('/').map_or((name, None), |it| (it.0, Some(it.1)));
        let activity = activity.map(|name| match name.starts_with('.') {
            true => format!("{package}{name}"),
            false => name.to_owned(),
        });
        let is_class = |name: &String| is_name(name, |c| c.is_alphanumeric() || "_$".contains(c));
        if !is_name(package, |c| c.is_ascii_alphanumeric() || c == '_')
            || !activity.as_ref().is_none_or(is_class)
        {
            return refuse(format!(
                "{text:?} names no Android app: expected com.example.game or com.example.game/.Main"
            ));
        }
        Ok(Self { package: package.to_owned(), activity })
    }
}

impl fmt::Display for AppName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.package)?;
        self.activity.iter().try_for_each(|activity| write!(out, "/{activity}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    pub name: String,
    pub is_debuggable: bool,
    /// `None` if it has no native code, and so runs in the device's own ABI.
    pub abi: Option<String>,
    /// Those that can be started from outside, by their whole class names.
    pub activities: Vec<String>,
}

impl Device {
    /// The id of the user in front.
    pub fn user(&self) -> Result<String> {
        self.text(&["am", "get-current-user"])
    }

    /// Those that the user installed, sorted.
    pub fn packages(&self) -> Result<Vec<String>> {
        let text = self.text(&["pm", "list", "packages", "--user", &self.user()?, "-3"])?;
        let names = text.lines().filter_map(|line| line.strip_prefix("package:"));
        let mut names: Vec<String> = names.map(str::to_owned).collect();
        names.sort();
        Ok(names)
    }

    pub fn package(&self, name: &str) -> Result<Package> {
        if let Some(package) = parse(name, &self.text(&["dumpsys", "package", name])?) {
            return Ok(package);
        }
        let last = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let mut alike = self.packages()?;
        alike.retain(|other| other.to_lowercase().contains(&last));
        let advice = match &alike[..] {
            [] => "`adb shell pm list packages -3` lists those that are".to_owned(),
            _ => format!("these are: {}", alike[..alike.len().min(8)].join(", ")),
        };
        refuse(format!("{name} is not installed on {}; {advice}", self.serial()))
    }

    /// The name of the process in which an activity runs, which its manifest may choose.
    pub(super) fn process_of(&self, package: &str, activity: &str) -> Result<String> {
        let component = format!("{package}/{activity}");
        let found = self.run(&["cmd", "package", "resolve-activity", "-n", &component])?.text;
        let name = found.lines().find_map(|line| line.trim().strip_prefix("processName="));
        Ok(name.unwrap_or(package).to_owned())
    }

    /// The activity that the launcher would start.
    pub fn main_activity(&self, package: &Package) -> Result<String> {
        let Package { name, activities, .. } = package;
        for category in ENTRY_CATEGORIES {
            let found = self.run(&["cmd", "package", "resolve-activity", "-c", category, name])?;
            let mut names = found.text.lines().filter_map(|line| line.trim().strip_prefix("name="));
            // Where several fit, Android names its own chooser.
            if let Some(activity) = names.next().filter(|it| !it.ends_with(".ResolverActivity")) {
                return Ok(activity.to_owned());
            }
        }
        match &activities[..] {
            [only] => Ok(only.clone()),
            [] => refuse(format!("{name} has no activity to start")),
            all => refuse(format!(
                "{name} has no single launcher activity; name one of these as {name}/ACTIVITY: {}",
                all.join(", ")
            )),
        }
    }
}

/// Reads what `dumpsys package NAME` prints.
fn parse(name: &str, text: &str) -> Option<Package> {
    let (tables, rest) = text.split_once(&format!("Package [{name}]"))?;
    let fields: Vec<&str> = section(rest).map(str::trim).collect();
    let field = |key: &str| fields.iter().find_map(|line| line.strip_prefix(key));
    let flags = field("flags=[").or(field("pkgFlags=[")).unwrap_or_default();

    let table = tables.split_once("Activity Resolver Table:").unwrap_or_default().1;
    let mut activities = Vec::new();
    for word in section(table).flat_map(str::split_whitespace) {
        if let Ok(AppName { package, activity: Some(activity) }) = word.parse()
            && package == name
            && !activities.contains(&activity)
        {
            activities.push(activity);
        }
    }
    Some(Package {
        name: name.to_owned(),
        is_debuggable: flags.split_whitespace().any(|flag| flag == "DEBUGGABLE"),
        abi: field("primaryCpuAbi=").filter(|abi| *abi != "null").map(str::to_owned),
        activities,
    })
}

/// The indented lines that follow the first.
fn section(text: &str) -> impl Iterator<Item = &str> {
    text.lines().skip(1).take_while(|line| line.is_empty() || line.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_completed_and_what_is_no_name_is_refused() {
        for (text, whole) in [
            (" package:a.b\r", "a.b"),
            ("a.b/.Main$Inner", "a.b/a.b.Main$Inner"),
            ("a.b/c.Über", "a.b/c.Über"),
        ] {
            assert_eq!(text.parse::<AppName>().unwrap().to_string(), whole);
        }
        for text in ["", "a b", "a.b;reboot", "-x", "a..b", "a.b/", "a.b/$(c)", "../a"] {
            assert!(text.parse::<AppName>().is_err(), "{text}");
        }
    }

    #[test]
    fn receivers_and_the_hidden_system_version_are_left_out() {
        let text = "Activity Resolver Table:\n  Non-Data Actions:\n      android.intent.action.MAIN:\n        \
            1a2b a.b/.Main filter 3c\n\n      a.VIEW:\n        1a2b a.b/.Main filter 4d\n\n\
            Receiver Resolver Table:\n        5e a.b/.Boot filter 6f\n\n\
            Packages:\n  Package [a.b] (7a):\n    primaryCpuAbi=null\n    flags=[ HAS_CODE ]\n\n\
            Hidden system packages:\n  Package [a.b] (8b):\n    pkgFlags=[ DEBUGGABLE ]\n";
        let activities = vec!["a.b.Main".to_owned()];
        let expected = Package { name: "a.b".into(), is_debuggable: false, abi: None, activities };
        assert_eq!(parse("a.b", text), Some(expected));
        assert_eq!(parse("a", text), None);
    }
}
