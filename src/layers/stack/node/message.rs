//! What a node with layers sends, waits for, is told and reports: Chord's, or some layer's.

use std::any::Any;

use super::{Layer, Stack};
use crate::base::{Id, Space};
use crate::overlays::chord::node::{self as chord, Chord};
use crate::protocol::{Address, Content, Input, Peer, Size, Token, Traffic, Vocabulary, Wire};

pub(crate) enum Message<I: Copy> {
    Chord(chord::Message<I>),
    Layer(Box<dyn AnyMessage>),
}

pub(crate) trait AnyMessage: Wire + Any {}

impl<M: Wire + Any> AnyMessage for M {}

/// The node that ended a lookup, and the owner that it named. `None` if the lookup failed.
pub(super) type Found<I> = Option<(Address, Peer<I>)>;

pub(crate) enum Timer<I: Copy> {
    Chord(chord::Timer<I>),
    /// With the ticket of the user's lookup that cannot end without it.
    Layer {
        timer: Box<dyn Any>,
        ticket: Option<Token>,
    },
    /// The deadline of a layer's lookup. If that ends sooner, this fires then, with what was found.
    Lookup {
        pending: Box<dyn Any>,
        found: Found<I>,
    },
}

pub(crate) struct Command(pub Box<dyn Any>);

pub(crate) enum Report<I: Copy> {
    Chord(chord::Report<I>),
    Layer(Box<dyn Any>),
}

/// An input, as one layer sees it.
pub(crate) enum Event<L: Layer> {
    Message {
        from: Address,
        message: L::Message,
    },
    Timer(L::Timer),
    Command(L::Command),
    Found(L::Pending, Found<L::Id>),
    /// It is for Chord, for another layer, or for all.
    Other(Input<Stack<L::Id>>),
}

/// Chord or a layer, and how its own goes into the stack's.
pub(crate) trait Part: Vocabulary {
    fn message(message: Self::Message) -> Message<Self::Id>;
    fn timer(timer: Self::Timer) -> Timer<Self::Id>;
    fn own_timer(timer: Timer<Self::Id>) -> Option<Self::Timer>;
    fn report(report: Self::Report) -> Report<Self::Id>;
}

impl<I: Id> Part for Chord<I> {
    fn message(message: chord::Message<I>) -> Message<I> {
        Message::Chord(message)
    }

    fn timer(timer: chord::Timer<I>) -> Timer<I> {
        Timer::Chord(timer)
    }

    fn own_timer(timer: Timer<I>) -> Option<chord::Timer<I>> {
        if let Timer::Chord(timer) = timer { Some(timer) } else { None }
    }

    fn report(report: chord::Report<I>) -> Report<I> {
        Report::Chord(report)
    }
}

impl<L: Layer> Part for L {
    fn message(message: L::Message) -> Message<L::Id> {
        Message::Layer(Box::new(message))
    }

    fn timer(timer: L::Timer) -> Timer<L::Id> {
        Timer::Layer { ticket: L::lookup_behind(&timer), timer: Box::new(timer) }
    }

    fn own_timer(timer: Timer<L::Id>) -> Option<L::Timer> {
        if let Timer::Layer { timer, .. } = timer {
            timer.downcast().ok().map(|it| *it)
        } else {
            None
        }
    }

    fn report(report: L::Report) -> Report<L::Id> {
        Report::Layer(Box::new(report))
    }
}

impl<L: Layer> Event<L> {
    pub fn of(input: Input<Stack<L::Id>>) -> Self {
        fn own<T: 'static>(any: Box<dyn Any>) -> T {
            *any.downcast().expect("its type has been checked")
        }
        match input {
            Input::Message { from, message: Message::Layer(it) }
                if (&*it as &dyn Any).is::<L::Message>() =>
            {
                Self::Message { from, message: own(it) }
            }
            Input::Timer(Timer::Layer { timer, .. }) if timer.is::<L::Timer>() => {
                Self::Timer(own(timer))
            }
            Input::Timer(Timer::Lookup { pending, found }) if pending.is::<L::Pending>() => {
                Self::Found(own(pending), found)
            }
            Input::Command(Command(command)) if command.is::<L::Command>() => {
                Self::Command(own(command))
            }
            other => Self::Other(other),
        }
    }
}

impl<I: Id> Message<I> {
    /// This as a layer's message of type `M`, if it is one.
    pub fn of_layer<M: 'static>(&self) -> Option<&M> {
        if let Self::Layer(message) = self { (&**message as &dyn Any).downcast_ref() } else { None }
    }

    fn inner(&self) -> &dyn Wire {
        match self {
            Self::Chord(message) => message,
            Self::Layer(message) => &**message,
        }
    }
}

impl<I: Id> Report<I> {
    /// This as a layer's report of type `R`, if it is one.
    pub fn of_layer<R: 'static>(&self) -> Option<&R> {
        if let Self::Layer(report) = self { report.downcast_ref() } else { None }
    }
}

impl<I: Id> Wire for Message<I> {
    fn name(&self) -> &'static str {
        self.inner().name()
    }

    fn contents(&self, space: Space) -> Vec<Content> {
        self.inner().contents(space)
    }

    fn size(&self) -> Size {
        self.inner().size()
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        self.inner().tokens()
    }

    fn is_request(&self) -> bool {
        self.inner().is_request()
    }

    fn traffic(&self) -> Option<Traffic> {
        self.inner().traffic()
    }
}
