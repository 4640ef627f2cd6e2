//! Object layers: shapes and tile objects, with their templates, covering cells as Tiled draws them.

use std::{collections::HashMap, rc::Rc};

use glam::{DAffine2, DMat2, DVec2};

use super::{
    ID_BITS, Placed, Reader,
    model::{Object, Point, Template},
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

/// Where an object's inherited properties come from: its template's file, its class and its tile.
pub(super) type Origins = (Option<Box<str>>, Box<str>, Option<u32>);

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
        let id = renumbered.ok_or_else(|| format!("the tileset of {} is not one of the map's", path.display()))?;
        Ok((template, Some(id)))
    }

    /// Returns a part with the object's names, and a part with its tile and its properties.
    fn label_object(
        &mut self,
        object: &Object,
        base: &Object,
        id: Option<u32>,
        layer: PartId,
    ) -> Result<[PartId; 2], Message> {
        let tile = id.and_then(|id| self.tilesets.described(id));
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

        let origins = object.properties.0.is_empty().then(|| (object.template.clone(), object.class().into(), id));
        if let Some(&shared) = origins.as_ref().and_then(|origins| self.shared_parts.get(origins)) {
            return Ok([named, shared]);
        }
        let part = self.layers.add_part(Layers::NOTHING);
        self.layers.parts[part].is_object = true;
        self.shared_parts.extend(origins.map(|origins| (origins, part)));
        if let Some(id) = id {
            self.tilesets.label(id, part, &mut self.resolver, &mut self.layers)?;
        }
        let properties = &[tile.map_or(&[][..], |tile| &tile.properties.0), &base.properties.0, &object.properties.0];
        self.resolver.add(&Holder { class, usages, properties }, part, &mut self.layers)?;
        Ok([named, part])
    }

    /// Covers an object's cells. Returns whether the object is more than a point or a text.
    fn draw_object(&mut self, object: &Object, (template, base_id): &Base, placed: &Placed) -> Result<bool, Message> {
        let (base, grid) = (&template.object, self.grid);
        let id = object.gid.map(|id| id & ID_BITS).or(*base_id).filter(|&id| id != 0);
        let parts = self.label_object(object, base, id, placed.part)?;
        let tile = id.map(|id| self.tilesets.tile(id));

        // Tiled turns an object on the screen, which on an isometric map is not a turn of the grid.
        let (to_pixels, units) = (grid.cells_to_pixels(), grid.object_units());
        let turn = DMat2::from_angle(object.rotation.or(base.rotation).unwrap_or_default().to_radians());
        let to_cells = DAffine2::from_mat2_translation(
            to_pixels.inverse() * turn * to_pixels * DMat2::from_diagonal(units.recip()),
            placed.offset + DVec2::new(object.x, object.y) / units,
        );
        let points = |points: &[Point]| -> Vec<_> {
            points.iter().map(|point| to_cells.transform_point2(point.vector())).collect()
        };
        let rectangle = |corner: DVec2, size: DVec2| {
            [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|unit| to_cells.transform_point2(corner + unit * size))
        };
        let ellipse =
            |centre: DVec2, radii: DVec2| to_cells * DAffine2::from_scale_angle_translation(radii, 0.0, centre);
        let size = DVec2::new(
            object.width.or(base.width).unwrap_or_default(),
            object.height.or(base.height).unwrap_or_default(),
        );

        if let Some(tile) = tile {
            let size = if size.min_element() > 0.0 { size } else { tile.size };
            let corners = if grid.is_isometric {
                // The picture stands on the bottom corner of one cell's diamond.
                rectangle(-units, units)
            } else {
                rectangle((tile.offset / tile.size - tile.anchor) * size, size)
            };
            self.layers.cover_polygon(&corners, parts)?;
        } else if let Some(corners) = object.polygon.as_ref().or(base.polygon.as_ref()) {
            self.layers.cover_polygon(&points(corners), parts)?;
        } else if let Some(line) = object.polyline.as_ref().or(base.polyline.as_ref()) {
            self.layers.cover_polyline(&points(line), parts)?;
        } else if size == DVec2::ZERO || object.text.or(base.text).is_some() {
            return Ok(false);
        } else if object.ellipse || base.ellipse {
            self.layers.cover_ellipse(ellipse(size / 2.0, size / 2.0), parts)?;
        } else if object.capsule || base.capsule {
            let radii = DVec2::splat(size.min_element() / 2.0);
            let inset = radii * if size.x > size.y { DVec2::X } else { DVec2::Y };
            self.layers.cover_polygon(&rectangle(inset, size - 2.0 * inset), parts)?;
            self.layers.cover_ellipse(ellipse(radii, radii), parts)?;
            self.layers.cover_ellipse(ellipse(size - radii, radii), parts)?;
        } else {
            self.layers.cover_polygon(&rectangle(DVec2::ZERO, size), parts)?;
        }
        Ok(true)
    }
}
