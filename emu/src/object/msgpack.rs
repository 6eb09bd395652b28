//! A MessagePack document tree, enough to read the metadata note.

use rmp::Marker;
use rmp::decode;

/// The metadata schema nests four deep; the limit keeps a corrupt file from exhausting the stack.
const MAX_DEPTH: usize = 32;

/// One node of a document.
#[derive(Debug)]
pub(super) enum Node<'a> {
    Number(u64),
    Text(&'a str),
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
    /// A value of a type that the loader never reads.
    Other,
}

impl<'a> Node<'a> {
    /// Parses a document, or gives `None` if it is malformed.
    pub fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        read(&mut bytes, 0)
    }

    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        let Node::Map(entries) = self else {
            return None;
        };
        let found = entries.iter().find(|(name, _)| name.text() == Some(key));
        found.map(|(_, value)| value)
    }

    pub fn text(&self) -> Option<&'a str> {
        match self {
            Node::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<u32> {
        match *self {
            Node::Number(value) => value.try_into().ok(),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Node<'a>]> {
        match self {
            Node::List(items) => Some(items),
            _ => None,
        }
    }
}

fn read<'a>(bytes: &mut &'a [u8], depth: usize) -> Option<Node<'a>> {
    use Marker::*;
    if depth > MAX_DEPTH {
        return None;
    }
    Some(match Marker::from_u8(*bytes.first()?) {
        FixPos(_) | FixNeg(_) | U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 => {
            let value: i128 = decode::read_int(bytes).ok()?;
            value.try_into().map_or(Node::Other, Node::Number)
        }
        FixStr(_) | Str8 | Str16 | Str32 => {
            let length = decode::read_str_len(bytes).ok()?;
            Node::Text(str::from_utf8(bytes.split_off(..length as usize)?).ok()?)
        }
        FixArray(_) | Array16 | Array32 => {
            let items = (0..decode::read_array_len(bytes).ok()?).map(|_| read(bytes, depth + 1));
            Node::List(items.collect::<Option<_>>()?)
        }
        FixMap(_) | Map16 | Map32 => {
            let entries = (0..decode::read_map_len(bytes).ok()?)
                .map(|_| Some((read(bytes, depth + 1)?, read(bytes, depth + 1)?)));
            Node::Map(entries.collect::<Option<_>>()?)
        }
        Bin8 | Bin16 | Bin32 => {
            let length = decode::read_bin_len(bytes).ok()?;
            skip(bytes, length as usize)?
        }
        Null | True | False => skip(bytes, 1)?,
        F32 => skip(bytes, 5)?,
        F64 => skip(bytes, 9)?,
        _ => return None,
    })
}

fn skip<'a>(bytes: &mut &'a [u8], length: usize) -> Option<Node<'a>> {
    bytes.split_off(..length).map(|_| Node::Other)
}
