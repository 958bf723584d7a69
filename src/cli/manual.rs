//! `chordsim completions` and `chordsim man`, both made from the definitions of the commands.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Status, terminal};
use crate::base::Result;

/// Print a script that completes commands and options in a shell
#[derive(Args)]
pub(super) struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "chordsim", &mut script);
        terminal::print(String::from_utf8_lossy(&script))?;
        Ok(Status::Passed)
    }
}

/// Print the man page
#[derive(Args)]
pub(super) struct Manual {}

impl Manual {
    /// One page, with a section for each command.
    pub fn execute(self) -> Result<Status> {
        let mut cli = Cli::command().disable_help_subcommand(true);
        cli.build();
        let top = Man::new(cli.clone());
        let mut page = roff(|out| {
            top.render_title(out)?;
            top.render_name_section(out)?;
            top.render_synopsis_section(out)?;
            top.render_description_section(out)?;
            top.render_options_section(out)
        });
        page += ".SH COMMANDS\n";
        for command in cli.get_subcommands_mut() {
            let usage = command.render_usage().to_string().replace("Usage: ", "");
            page += &format!(".SS {}\n", usage.replace('-', "\\-"));
            let man = Man::new(command.clone());
            let sections = roff(|out| {
                man.render_description_section(out)?;
                man.render_options_section(out)
            });
            let lines = sections.lines().filter(|line| !line.starts_with(".SH "));
            page.extend(lines.flat_map(|line| [line, "\n"]));
        }
        terminal::print(page)?;
        Ok(Status::Passed)
    }
}

fn roff(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    render(&mut bytes).expect("memory takes every write");
    String::from_utf8_lossy(&bytes).into_owned()
}
