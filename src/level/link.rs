//! A level, and perhaps a plan, packed into text that fits in an address.
//!
//! A code is `escort-`, a version, `-`, and then zlib data in URL-safe Base64. The data is the
//! level's RON and, after a NUL, the plan's. A link is an address with a code as its fragment.

use std::io::{Read, Write};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};

use super::{Document, Message, Report, Source};

const PREFIX: &str = "escort-";
const VERSION: u32 = 1;
/// The longest code, in characters. Browsers refuse addresses that are not much longer.
const MAX_CODE: usize = 1_000_000;
const MAX_UNPACKED_MIB: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub level: String,
    /// The plan, as the text of a replay.
    pub plan: Option<String>,
}

impl Link {
    /// The code, after the site's address if there is one.
    pub fn encode(&self, site: Option<&str>) -> Result<String, Report> {
        let text = self.plan.iter().fold(self.level.clone(), |text, plan| text + "\0" + plan);
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
        let packed =
            packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).expect("a vector takes any write");
        let code = format!("{PREFIX}{VERSION}-{}", URL_SAFE_NO_PAD.encode(packed));
        if code.len() > MAX_CODE || text.len() > MAX_UNPACKED_MIB << 20 {
            return Err(oversized());
        }
        Ok(site.map(|site| format!("{site}#{code}")).unwrap_or(code))
    }

    /// Whether the text looks like a link or a code, even a damaged one.
    pub fn is_in(text: &str) -> bool {
        code_in(text).starts_with(PREFIX)
    }

    pub fn decode(text: &str) -> Result<Self, Report> {
        let code = code_in(text);
        if code.len() > MAX_CODE {
            return Err(oversized());
        }
        let (version, data) = code.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-')).ok_or_else(damaged)?;
        match version.parse::<u32>() {
            Ok(VERSION) => {}
            Ok(version) if version > VERSION => {
                let text = format!("it is version {version}, newer than this release of Escort");
                return Err(fault(text, &format!("this one reads up to version {VERSION}")));
            }
            _ => return Err(damaged()),
        }
        // Mail and chat programs break long lines.
        let packed = URL_SAFE_NO_PAD.decode(data.split_whitespace().collect::<String>()).map_err(|_| damaged())?;
        let (mut unpacked, limit) = (Vec::new(), MAX_UNPACKED_MIB << 20);
        ZlibDecoder::new(packed.as_slice()).take(limit as u64 + 1).read_to_end(&mut unpacked).map_err(|_| damaged())?;
        if unpacked.len() > limit {
            return Err(oversized());
        }
        let text = String::from_utf8(unpacked).map_err(|_| damaged())?;
        Ok(match text.split_once('\0') {
            Some((level, plan)) => Self { level: level.to_owned(), plan: Some(plan.to_owned()) },
            None => Self { level: text, plan: None },
        })
    }

    /// The level and the plan, as documents to be read like files.
    pub fn unpack(self) -> (Source, Option<Document>) {
        let level = Source::holding(Document { name: "shared-level.ron".to_owned(), text: self.level });
        (level, self.plan.map(|text| Document { name: "shared-plan.ron".to_owned(), text }))
    }
}

fn code_in(text: &str) -> &str {
    let text = text.trim();
    // A level's own `#` has a quote or a blank somewhere before it, and an address has neither.
    let is_address = |before: &str| !before.contains(|symbol: char| symbol == '"' || symbol.is_whitespace());
    text.split_once('#').filter(|(before, _)| is_address(before)).map_or(text, |(_, fragment)| fragment)
}

fn fault(text: String, hint: &str) -> Report {
    Message::error(text).hint(hint).in_file("The link")
}

fn damaged() -> Report {
    fault("it is damaged or cut short".to_owned(), "ask for it again, and copy all of it")
}

fn oversized() -> Report {
    let text = format!("it is past the limit of {MAX_CODE} characters, or {MAX_UNPACKED_MIB} MiB unpacked");
    fault(text, "share the level's file instead")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::builtin;

    fn sample() -> Link {
        let level = builtin::document("ford").unwrap().text.replace("The Ford", "渡口 #escort-1- <b>é</b>");
        Link { level, plan: Some("(version: 1, commands: [])".to_owned()) }
    }

    fn refusal(text: &str) -> String {
        Link::decode(text).unwrap_err().to_string()
    }

    #[test]
    fn a_link_opens_bare_or_in_an_address_and_however_it_was_wrapped() {
        for link in [sample(), Link { plan: None, ..sample() }] {
            let code = link.encode(None).unwrap();
            let address = link.encode(Some("https://example.org/a/b.html")).unwrap();
            let wrapped = format!(" {}\r\n{}\n", &address[..72], &address[72..]);
            for text in [code, address, wrapped] {
                assert!(Link::is_in(&text));
                assert_eq!(Link::decode(&text).unwrap(), link);
            }
            assert!(!Link::is_in(&link.level));
        }
    }

    #[test]
    fn no_cut_or_changed_character_gives_another_level() {
        let code = sample().encode(None).unwrap();
        for place in 0..code.len() {
            assert!(refusal(&code[..place]).contains("damaged"), "cut at {place}");
            let mut changed = code.clone();
            changed.replace_range(place..=place, if &code[place..=place] == "A" { "B" } else { "A" });
            assert!(Link::decode(&changed).ok().is_none_or(|link| link == sample()), "changed at {place}");
        }
    }

    #[test]
    fn a_newer_link_and_an_oversized_one_say_so() {
        assert!(refusal("escort-2-anything").contains("version 2, newer"));
        assert!(refusal(&format!("escort-1-{}", "A".repeat(MAX_CODE))).contains("limit"));

        let huge = ".".repeat((MAX_UNPACKED_MIB << 20) + 1);
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(huge.as_bytes()).unwrap();
        assert!(refusal(&format!("escort-1-{}", URL_SAFE_NO_PAD.encode(packer.finish().unwrap()))).contains("limit"));
        assert!(Link { level: huge, plan: None }.encode(None).is_err());
    }
}
