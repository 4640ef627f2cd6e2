//! Collections that refuse while they are being read, so that a huge file costs little memory.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

/// A list of at most `LIMIT` entries.
pub(super) struct AtMost<const LIMIT: usize, T>(pub Vec<T>);

impl<'de, const LIMIT: usize, T: Deserialize<'de>> Deserialize<'de> for AtMost<LIMIT, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, const LIMIT: usize, T: Deserialize<'de>> Visitor<'de> for AtMost<LIMIT, T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(entry) = list.next_element()? {
            if self.0.len() == LIMIT {
                return Err(A::Error::custom(format_args!("this list is longer than the limit of {LIMIT}")));
            }
            self.0.push(entry);
        }
        Ok(self)
    }
}

pub(super) fn at_most<'de, const LIMIT: usize, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    AtMost::<LIMIT, T>::deserialize(deserializer).map(|list| list.0)
}

/// A table of symbols. A repeated one is an error, where serde would keep the last in silence.
pub(super) fn distinct_keys<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<char, T>, D::Error> {
    const LIMIT: usize = 1000;
    struct Table<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Table<T> {
        type Value = BTreeMap<char, T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a table of symbols, such as { 'f': (cost: 2.5) }")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut table = BTreeMap::new();
            while let Some(symbol) = entries.next_key()? {
                if table.contains_key(&symbol) {
                    return Err(A::Error::custom(format_args!("{symbol:?} is defined twice")));
                }
                if table.len() == LIMIT {
                    return Err(A::Error::custom(format_args!("this table is longer than the limit of {LIMIT}")));
                }
                table.insert(symbol, entries.next_value()?);
            }
            Ok(table)
        }
    }

    deserializer.deserialize_map(Table(PhantomData))
}
