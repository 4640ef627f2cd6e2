//! Object layers: shapes and tile objects, with their templates, covering cells as Tiled draws them.

use std::{collections::HashMap, rc::Rc};

use glam::DVec2;

use super::{
    ID_BITS, Placed, Reader,
    figure::Figure,
    model::{Object, Template},
    picture::Picture,
    project::Usage,
    properties::Holder,
};
use crate::level::{
    Message,
    import::{Layers, Matcher, files::beside, layers::PartId, marking::Marking},
};

const MOST_TEMPLATES: usize = 10_000;

/// A template, and its tile's id in this map.
type Base = (Rc<Template>, Option<u32>);

/// Where an object's inherited properties come from: its template's file, its class, and its tile, large or not.
pub(super) type Origins = (Option<Box<str>>, Box<str>, Option<(u32, bool)>);

impl Reader<'_> {
    pub(super) fn draw_objects(&mut self, stack: &[Placed]) -> Result<(), Message> {
        let (mut bases, mut unread, mut too_small) = (HashMap::new(), None, 0);
        let no_base = Base::default();
        for placed in stack {
            for object in &placed.layer.objects {
                if bases.len() > MOST_TEMPLATES {
                    return Err(Message::error(format!(
                        "the map has more than the limit of {MOST_TEMPLATES} templates"
                    )));
                }
                let base = match &object.template {
                    Some(name) => bases.entry(name).or_insert_with(|| self.base(name)).as_ref(),
                    None => Ok(&no_base),
                };
                let base =
                    base.inspect_err(|&cause| _ = unread.get_or_insert_with(|| cause.clone())).unwrap_or(&no_base);
                let spans = self.layers.spans.len();
                let has_area = self.draw_object(object, base, placed)?;
                too_small += usize::from(has_area && self.layers.spans.len() == spans);
            }
        }
        self.layers.doubts.extend(unread.map(|cause| format!("left out a template: {cause}")));
        if too_small > 0 {
            self.layers.notes.push(format!("left out the objects that cover no cell's centre: {too_small}"));
        }
        Ok(())
    }

    fn base(&mut self, name: &str) -> Result<Base, Rc<str>> {
        let path = beside(&self.document.name, name);
        let template = self.templates.get(path.clone(), &mut self.allowance)?;
        let Some(id) = template.object.gid else { return Ok((template, None)) };
        // A template has its own first id for its tileset, so its tile id must be converted to the map's.
        let renumbered = template.tileset.as_ref().and_then(|tileset| {
            let first_id = self.tilesets.first_id(&beside(&path, tileset.source.as_ref()?))?;
            (id & ID_BITS).checked_sub(tileset.firstgid)?.checked_add(first_id)
        });
        let own_id = renumbered.ok_or_else(|| format!("the tileset of {} is not one of the map's", path.display()))?;
        Ok((template, Some(own_id | (id & !ID_BITS))))
    }

    /// Returns a part with the object's names, and a part with its tile and its properties.
    fn label_object(
        &mut self,
        object: &Object,
        base: &Object,
        picture: Option<&Picture>,
        layer: PartId,
    ) -> Result<[PartId; 2], Message> {
        let tile = picture.and_then(|picture| self.tilesets.described(picture.id));
        let (class, usages): (_, &[_]) = match [object.class(), base.class()] {
            ["", ""] => (tile.map_or("", |tile| &tile.class), &[Usage::Object, Usage::Tile]),
            ["", class] | [class, _] => (class, &[Usage::Object]),
        };
        let name = object.name.as_deref().or(base.name.as_deref()).unwrap_or_default();
        let named = self.layers.add_part(layer);
        self.layers.parts[named].is_object = true;
        self.layers.name(named, Matcher::Object, class)?;
        self.layers.name(named, Matcher::Object, name)?;
        self.layers.raise(&Matcher::Object(name.to_owned()), Marking::of_object(name, class));

        let drawn = picture.map(|picture| (picture.id & ID_BITS, picture.is_large()));
        let origins = object.properties.0.is_empty().then(|| (object.template.clone(), object.class().into(), drawn));
        if let Some(&shared) = origins.as_ref().and_then(|origins| self.shared_parts.get(origins)) {
            return Ok([named, shared]);
        }
        let part = self.layers.add_part(Layers::NOTHING);
        self.layers.parts[part].is_object = true;
        self.shared_parts.extend(origins.map(|origins| (origins, part)));
        if let Some(picture) = picture {
            self.tilesets.label(picture, part, &mut self.resolver, &mut self.layers)?;
        }
        let properties = &[tile.map_or(&[][..], |tile| &tile.properties.0), &base.properties.0, &object.properties.0];
        self.resolver.add(&Holder { class, usages, properties }, part, &mut self.layers)?;
        Ok([named, part])
    }

    /// Covers an object's cells. Returns whether the object is more than a point or a text.
    fn draw_object(&mut self, object: &Object, (template, base_id): &Base, placed: &Placed) -> Result<bool, Message> {
        let (base, grid) = (&template.object, self.grid);
        let figure = Figure::of(object, base);
        let id = object.gid.or(*base_id).filter(|&id| id & ID_BITS != 0);
        let picture = id.map(|id| self.tilesets.picture(id).resized(figure.size));
        let parts = self.label_object(object, base, picture.as_ref(), placed.part)?;
        let frame = grid.frame(DVec2::new(object.x, object.y), object.rotation.or(base.rotation).unwrap_or_default());
        let to_cells = grid.pixels_to_cells(placed.offset) * frame;
        let Some(picture) = picture else {
            figure.cover(to_cells * grid.units_to_pixels(), parts, &mut self.layers)?;
            return Ok(!figure.is_marker());
        };
        let box_to_cells = to_cells * picture.alignment();
        self.layers.cover_polygon(&picture.base(box_to_cells), parts)?;
        if self.layers.parts[parts[1]].outgrows_shapes {
            self.draw_footprint(&picture, box_to_cells, parts)?;
        }
        Ok(true)
    }
}
