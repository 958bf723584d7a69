//! What only the built-in node can do.

use super::Program;
use crate::error::{Invalid, require};
use crate::overlays::chord::settings::{Maintenance, Ring, Routing};
use crate::overlays::validate::changed;
use crate::overlays::{Setup, chord, custom};
use crate::sim::Action;

impl Program {
    pub fn require_appointed() -> Result<(), Invalid> {
        let help = "name it after `--`, as in `-- python3 node.py`, or use the built-in node with `--set overlay=Chord`";
        let refusal = Invalid::new("overlay", "this is for a user's program, and none was given");
        if Self::is_appointed() { Ok(()) } else { Err(refusal.help(help.to_owned())) }
    }
}

pub(crate) fn validate(setup: &Setup<'_>) -> Result<(), Invalid> {
    let usual = Maintenance::default();
    let maintenance = setup.maintenance.unwrap_or(&usual);
    let mut refused = setup
        .layer_sections()
        .chain(changed!("ring", setup.ring, Ring::default(), base, nearest_among))
        .chain(changed!("routing", setup.routing, Routing::default(), proximity, max_hops, retries))
        .chain(changed!(
            "routing",
            setup.routing,
            Routing::default(),
            restart_after,
            timeout_round_trips
        ))
        .chain(changed!("maintenance", maintenance, usual, without, strong_stabilize, sample));
    if let Some(field) = refused.next() {
        return Err(Invalid::new(
            field,
            format!("`{field}` is for the built-in node, and a program cannot be told of it"),
        ));
    }
    for (position, step) in setup.script.iter().enumerate() {
        use chord::Action::{FixFingers, Flush, Stabilize};
        let path = format!("script.{position}.action");
        require!(
            matches!(
                chord::Action::of(&step.action),
                None | Some(Stabilize(_) | FixFingers(_) | Flush(_))
            ),
            path,
            "this task is the built-in node's; a program has `Stabilize`, `FixFingers` and `CheckPredecessor`"
        );
        if let Action::Deliver { message, .. } | Action::TimeOut { message, .. } = &step.action {
            require!(
                message.0 == custom::MESSAGE_NAME,
                path,
                "`{}` is one of the built-in node's messages; any of a program's is `Message`",
                message.0
            );
        }
    }
    Ok(())
}

/// A warning of the settings that a program decides for itself.
pub(crate) fn ignored_fields(setup: &Setup<'_>) -> Option<String> {
    let usual = Maintenance::default();
    let routing = changed!(
        "routing",
        setup.routing,
        Routing::default(),
        style,
        on_timeout,
        via_successors,
        confirm
    );
    let ignored = Vec::from_iter(routing.chain(changed!(
        "maintenance",
        setup.maintenance.unwrap_or(&usual),
        usual,
        evict
    )));
    (!ignored.is_empty()).then(|| {
        format!("the program goes its own way, whatever `{}` may say", ignored.join("` and `"))
    })
}
