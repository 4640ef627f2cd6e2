//! A digest of any serde value, which is the same for equal hash maps and hash sets whatever order they iterate in.

use std::any::type_name;

use serde::{Serialize, Serializer, ser};

use crate::digest::digest;

/// The digest of a value. If the value's `Serialize` fails, this covers the part that was written.
pub(super) fn digest_of(value: &(impl Serialize + ?Sized)) -> u64 {
    let mut hasher = Hasher(0);
    let _ = value.serialize(&mut hasher);
    hasher.0
}

struct Hasher(u64);

type Hashed<T = ()> = Result<T, std::fmt::Error>;

impl Hasher {
    fn add(&mut self, bytes: impl IntoIterator<Item = u8>) -> &mut Self {
        self.0 = digest(self.0.to_le_bytes().into_iter().chain(bytes));
        self
    }

    fn add_unordered(&mut self, mut digests: Vec<u64>) -> Hashed {
        digests.sort_unstable();
        digests.serialize(self)
    }
}

/// Methods that add some bytes, and return `$done` of the hasher.
macro_rules! adding {
    ($done:expr, $output:ty: $($method:ident($($name:tt: $type:ty),*) => $bytes:expr;)*) => {$(
        fn $method(self, $($name: $type),*) -> Hashed<$output> {
            Ok($done(self.add($bytes)))
        }
    )*};
}

impl<'a> Serializer for &'a mut Hasher {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    adding! { |_| (), ():
        serialize_bool(value: bool) => [value.into()];
        serialize_i8(value: i8) => value.to_le_bytes();
        serialize_i16(value: i16) => value.to_le_bytes();
        serialize_i32(value: i32) => value.to_le_bytes();
        serialize_i64(value: i64) => value.to_le_bytes();
        serialize_i128(value: i128) => value.to_le_bytes();
        serialize_u8(value: u8) => [value];
        serialize_u16(value: u16) => value.to_le_bytes();
        serialize_u32(value: u32) => value.to_le_bytes();
        serialize_u64(value: u64) => value.to_le_bytes();
        serialize_u128(value: u128) => value.to_le_bytes();
        serialize_f32(value: f32) => value.to_le_bytes();
        serialize_f64(value: f64) => value.to_le_bytes();
        serialize_char(value: char) => u32::from(value).to_le_bytes();
        serialize_str(value: &str) => value.bytes();
        serialize_bytes(value: &[u8]) => value.iter().copied();
        serialize_none() => [0];
        serialize_unit() => [];
        serialize_unit_struct(_: &'static str) => [];
        serialize_unit_variant(_: &'static str, index: u32, _: &'static str) => index.to_le_bytes();
    }

    adding! { std::convert::identity, Self:
        serialize_seq(_: Option<usize>) => [];
        serialize_tuple(_: usize) => [];
        serialize_tuple_struct(_: &'static str, _: usize) => [];
        serialize_tuple_variant(_: &'static str, index: u32, _: &'static str, _: usize) => index.to_le_bytes();
        serialize_struct(_: &'static str, _: usize) => [];
        serialize_struct_variant(_: &'static str, index: u32, _: &'static str, _: usize) => index.to_le_bytes();
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Hashed {
        value.serialize(self.add([1]))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Hashed {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, index: u32, _: &str, value: &T) -> Hashed {
        value.serialize(self.add(index.to_le_bytes()))
    }

    fn serialize_map(self, _: Option<usize>) -> Hashed<Entries<'a>> {
        Ok(Entries { hasher: self, digests: Vec::new() })
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Hashed {
        // Serde presents a set as a list, so only the collection's type says that its order means nothing.
        if type_name::<I>().split('<').next().is_some_and(|path| path.ends_with("::HashSet")) {
            return self.add_unordered(items.into_iter().map(|item| digest_of(&item)).collect());
        }
        items.into_iter().try_for_each(|item| item.serialize(&mut *self))?;
        ser::SerializeSeq::end(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// A map that is being hashed, with the digest of each entry so far.
struct Entries<'a> {
    hasher: &'a mut Hasher,
    digests: Vec<u64>,
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = std::fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Hashed {
        self.digests.push(digest_of(key));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Hashed {
        let key = self.digests.pop();
        self.serialize_key(&(key, value))
    }

    fn end(self) -> Hashed {
        self.hasher.add_unordered(self.digests)
    }
}

/// Implements one of serde's traits for compound values, by adding each member in turn.
macro_rules! compound {
    ($($trait:ident: $method:ident($($key:ty)?);)*) => {$(
        impl ser::$trait for &mut Hasher {
            type Ok = ();
            type Error = std::fmt::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Hashed {
                value.serialize(&mut **self)
            }

            fn end(self) -> Hashed {
                self.serialize_u8(u8::MAX)
            }
        }
    )*};
}

compound! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(&'static str);
    SerializeStructVariant: serialize_field(&'static str);
}
