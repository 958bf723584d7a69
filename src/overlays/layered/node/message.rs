//! What a node with a layer sends, waits for and reports: Chord's, or the layer's.

use super::Layer;
use crate::overlays::chord::node as chord;
use crate::protocol::{Repeat, Size, Token, Traffic, Wire};

pub(crate) enum Message<L: Layer> {
    Chord(chord::Message<L::Id>),
    Layer(L::Message),
}

pub(crate) enum Timer<L: Layer> {
    Chord(chord::Timer<L::Id>),
    Layer(L::Timer),
    /// Of one of the layer's requests.
    Repeat(Box<Repeat<Message<L>>>),
}

pub(crate) enum Report<L: Layer> {
    Chord(chord::Report<L::Id>),
    Layer(L::Report),
}

/// Evaluates `$body` on the message inside, whichever it is.
macro_rules! inner {
    ($outer:expr, $message:ident => $body:expr) => {
        match $outer {
            Message::Chord($message) => $body,
            Message::Layer($message) => $body,
        }
    };
}

impl<L: Layer> Wire for Message<L> {
    fn name(&self) -> &'static str {
        inner!(self, message => message.name())
    }

    #[inline]
    fn size(&self) -> Size {
        inner!(self, message => message.size())
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        inner!(self, message => message.tokens())
    }

    fn is_request(&self) -> bool {
        inner!(self, message => message.is_request())
    }

    #[inline]
    fn traffic(&self) -> Option<Traffic> {
        inner!(self, message => message.traffic())
    }
}

impl<L: Layer> Clone for Message<L> {
    fn clone(&self) -> Self {
        match self {
            Self::Chord(message) => Self::Chord(message.clone()),
            Self::Layer(message) => Self::Layer(message.clone()),
        }
    }
}

impl<L: Layer> Timer<L> {
    pub fn of_the_layer(self) -> Option<L::Timer> {
        if let Self::Layer(timer) = self { Some(timer) } else { None }
    }
}

impl<L: Layer> From<Repeat<Message<L>>> for Timer<L> {
    fn from(repeat: Repeat<Message<L>>) -> Self {
        Self::Repeat(repeat.into())
    }
}
