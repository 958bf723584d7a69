//! The checks that span the overlays.

use super::chord::settings::{Faults, Maintenance, Ring, Routing};
use super::custom::{self, Erased};
use super::{SearchSubject, Setup, chord, external, rings_network, store};
use crate::error::{Invalid, require, suggest};
use crate::sim::Action;

/// Whether each of the first `repeats` runs can go ahead.
pub(crate) fn validate(setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
    if setup.is_program {
        external::validate(setup)?;
    }
    if let Some(custom) = setup.custom {
        refuse_chords_fields(setup, &**custom)?;
    }
    if setup.runs_chord() {
        setup.validate_sections()?;
    } else {
        setup.validate_shared_sections()?;
    }
    setup.custom.map_or(Ok(()), |custom| custom.validate(setup))?;
    setup.validate_layers()?;
    validate_script(setup)?;
    require!(
        setup.store.is_none() || !setup.has_layers(),
        "store",
        "`store` cannot go with the Rings layers, whose own store is `rings.topics`"
    );
    let Some(search) = setup.search else {
        setup.validate_runs(&setup.engine(), repeats, setup.rings.named_nodes().collect())?;
        return setup.store.map_or(Ok(()), |store| store.validate(setup, repeats));
    };
    require!(setup.store.is_none(), "store", "a search judges the ring, and takes no `store`");
    setup.validate_search(search)?;
    SearchSubject::new(*setup, search).validate()
}

/// The path of each field of `$section` that is not at its default.
macro_rules! changed {
    ($section:literal, $value:expr, $usual:expr, $($field:ident),+) => {
        [$(($value.$field != $usual.$field).then_some(concat!($section, ".", stringify!($field)))),+]
            .into_iter()
            .flatten()
    };
}
pub(super) use changed;

fn refuse_chords_fields(setup: &Setup<'_>, custom: &dyn Erased) -> Result<(), Invalid> {
    let usual = Maintenance::default();
    let maintenance = setup.maintenance.unwrap_or(&usual);
    let of_chord = changed!(
        "ring",
        setup.ring,
        Ring::default(),
        successors,
        base,
        nearest_among,
        start,
        overrides
    )
    .chain(changed!(
        "routing",
        setup.routing,
        Routing::default(),
        style,
        on_timeout,
        confirm,
        restart_after
    ))
    .chain(changed!(
        "routing",
        setup.routing,
        Routing::default(),
        max_hops,
        via_successors,
        proximity
    ))
    .chain(changed!(
        "faults",
        setup.faults,
        Faults::default(),
        successors_repaired,
        missing_fingers,
        newcomers
    ))
    .chain(changed!(
        "maintenance",
        maintenance,
        usual,
        protocol,
        stabilize,
        fix_fingers,
        check_predecessor
    ))
    .chain(changed!("maintenance", maintenance, usual, fingers, evict, without, stable_base))
    .chain(changed!("maintenance", maintenance, usual, strong_stabilize, sample));
    let Some(field) =
        setup.layer_sections().chain(of_chord.filter(|_| !custom.is_over_chord())).next()
    else {
        return Ok(());
    };
    let message =
        format!("`{field}` is for Chord alone, and `{}` has no use for it", custom.name());
    Err(Invalid::new(field, message)
        .help("to compare the two, set it in Chord's entry of `variants`".to_owned()))
}

fn validate_script(setup: &Setup<'_>) -> Result<(), Invalid> {
    let own = [chord::MESSAGE_NAMES, store::MESSAGE_NAMES, &[custom::MESSAGE_NAME]];
    let known = [&own, rings_network::MESSAGE_NAMES].concat().concat();
    let tasks = setup.custom.map_or(0, |custom| custom.periods().len());
    for (position, step) in setup.script.iter().enumerate() {
        let path = format!("script.{position}.action");
        require!(
            setup.runs_chord() || chord::Action::of(&step.action).is_none(),
            path,
            "this is one of Chord's tasks; `Tick(id: ...)` runs one of this overlay's"
        );
        if let Some(custom::Action::Tick { task, .. }) = custom::Action::of(&step.action) {
            require!(usize::from(task) < tasks, path, "the overlay has no task number {task}");
        }
        if let Action::Deliver { message, .. } | Action::TimeOut { message, .. } = &step.action
            && !known.contains(&&*message.0)
        {
            let help = suggest(&message.0, &known)
                .unwrap_or_else(|| format!("expected one of `{}`", known.join("`, `")));
            let message = format!("unknown message `{}`", message.0);
            return Err(Invalid::new(path + ".message", message).help(help));
        }
    }
    Ok(())
}
