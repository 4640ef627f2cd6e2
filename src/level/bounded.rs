//! Collections whose size limit is checked during parsing, so that a huge file costs little memory.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor},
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

pub(super) trait Key: DeserializeOwned + Ord + fmt::Debug {
    /// Describes a table with such keys, for an error message.
    const TABLE: &str;
}

impl Key for char {
    const TABLE: &str = "a table of symbols, such as { 'f': ... }";
}

impl Key for String {
    const TABLE: &str = "a table of names, such as { \"wagon\": (size: 2) }";
}

/// Reads a table in which a repeated key is an error. Serde would silently keep the last.
pub(super) fn distinct_keys<'de, D: Deserializer<'de>, K: Key, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<K, T>, D::Error> {
    const LIMIT: usize = 1000;
    struct Table<K, T>(PhantomData<(K, T)>);

    impl<'de, K: Key, T: Deserialize<'de>> Visitor<'de> for Table<K, T> {
        type Value = BTreeMap<K, T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(K::TABLE)
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut table = BTreeMap::new();
            while let Some(key) = entries.next_key::<K>()? {
                if table.contains_key(&key) {
                    return Err(A::Error::custom(format_args!("{key:?} is defined twice")));
                }
                if table.len() == LIMIT {
                    return Err(A::Error::custom(format_args!("this table is longer than the limit of {LIMIT}")));
                }
                table.insert(key, entries.next_value()?);
            }
            Ok(table)
        }
    }

    deserializer.deserialize_map(Table(PhantomData))
}
