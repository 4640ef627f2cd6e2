//! The cells that an object's rectangle, ellipse, capsule, polygon or line covers.

use glam::{DAffine2, DVec2};

use super::model::{Object, Point};
use crate::level::{
    Message,
    import::{Layers, layers::PartId},
};

/// An object's geometry, from the object itself or else from its template.
pub(super) struct Figure<'a> {
    pub size: DVec2,
    form: Form<'a>,
}

enum Form<'a> {
    /// A point or a text, which stops nobody.
    Marker,
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(&'a [Point]),
    Polyline(&'a [Point]),
}

/// The corners of a rectangle, moved by `transform`.
pub(super) fn corners(transform: DAffine2, corner: DVec2, size: DVec2) -> [DVec2; 4] {
    [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|unit| transform.transform_point2(corner + unit * size))
}

impl<'a> Figure<'a> {
    pub fn of(object: &'a Object, base: &'a Object) -> Self {
        let size = DVec2::new(
            object.width.or(base.width).unwrap_or_default(),
            object.height.or(base.height).unwrap_or_default(),
        );
        let form = if let Some(points) = object.polygon.as_ref().or(base.polygon.as_ref()) {
            Form::Polygon(points)
        } else if let Some(points) = object.polyline.as_ref().or(base.polyline.as_ref()) {
            Form::Polyline(points)
        } else if size == DVec2::ZERO || object.text.or(base.text).is_some() {
            Form::Marker
        } else if object.ellipse || base.ellipse {
            Form::Ellipse
        } else if object.capsule || base.capsule {
            Form::Capsule
        } else {
            Form::Rectangle
        };
        Self { size, form }
    }

    pub fn is_marker(&self) -> bool {
        matches!(self.form, Form::Marker)
    }

    /// The figure's points, or the corners of its box.
    fn outline(&self, to_cells: DAffine2) -> Vec<DVec2> {
        match self.form {
            Form::Polygon(points) | Form::Polyline(points) => {
                points.iter().map(|point| to_cells.transform_point2(point.vector())).collect()
            }
            _ => corners(to_cells, DVec2::ZERO, self.size).into(),
        }
    }

    pub fn cover(&self, to_cells: DAffine2, parts: [PartId; 2], layers: &mut Layers) -> Result<(), Message> {
        let size = self.size;
        let ellipse = |centre, radii| to_cells * DAffine2::from_scale_angle_translation(radii, 0.0, centre);
        match self.form {
            Form::Marker => Ok(()),
            Form::Rectangle | Form::Polygon(_) => layers.cover_polygon(&self.outline(to_cells), parts),
            Form::Polyline(_) => layers.cover_polyline(&self.outline(to_cells), parts),
            Form::Ellipse => layers.cover_ellipse(ellipse(size / 2.0, size / 2.0), parts),
            Form::Capsule => {
                let radii = DVec2::splat(size.min_element() / 2.0);
                let inset = radii * if size.x > size.y { DVec2::X } else { DVec2::Y };
                layers.cover_polygon(&corners(to_cells, inset, size - 2.0 * inset), parts)?;
                layers.cover_ellipse(ellipse(radii, radii), parts)?;
                layers.cover_ellipse(ellipse(size - radii, radii), parts)
            }
        }
    }

    /// Like [`Self::cover`], but a figure too thin to hold any cell's centre covers the cells that it touches.
    pub fn cover_some(&self, to_cells: DAffine2, parts: [PartId; 2], layers: &mut Layers) -> Result<(), Message> {
        let spans = layers.spans.len();
        self.cover(to_cells, parts, layers)?;
        if layers.spans.len() > spans {
            return Ok(());
        }
        // An edge that lies along the border between two cells belongs to the inner one.
        let outline = self.outline(to_cells);
        let middle = outline.iter().sum::<DVec2>() / outline.len() as f64;
        let inner = outline.iter().chain(outline.first()).map(|&point| point.move_towards(middle, 0.01));
        layers.cover_polyline(&inner.collect::<Vec<_>>(), parts)
    }
}
