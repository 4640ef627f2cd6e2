//! The types that a snapshot holds. Saving, restoring and hashing all go through this one list.

use std::{
    any::{Any, TypeId, type_name},
    sync::Arc,
};

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{Part, SnapshotError, digest::digest_of};

/// Goes before each name that a game registers, so that a game may use any name.
pub(super) const GAME: &str = "game/";

/// Registers types of your own to be in a [`Snapshot`](super::Snapshot). Saved files use the name, so do not change it.
///
/// Writing a snapshot fails, with the reason, if a value would not be read back the same.
///
/// # Panics
///
/// The `save_` methods panic if you have already registered a type under that name.
pub trait SnapshotApp {
    /// Saves this component of each entity that is in the snapshot. Fields marked `#[entities]` are mapped.
    fn save_component<C: Component + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;

    /// Saves this resource. Entities in it are not mapped.
    fn save_resource<R: Resource + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;

    /// Declares that a component need not be saved: no tick depends on it, or it is derived from other components.
    fn mark_derived<C: Component>(&mut self) -> &mut Self;
}

impl SnapshotApp for App {
    fn save_component<C: Component + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        Registration::component::<C>(name).readable().of_game().build(self);
        self
    }

    fn save_resource<R: Resource + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        Registration::resource::<R>(name).readable().of_game().build(self);
        self
    }

    fn mark_derived<C: Component>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Registry>().derived.push(KnownType::of::<C>());
        self
    }
}

/// Registers the plugin's own types, whose names are apart from a game's.
pub(in crate::plugin) fn own_component<C: Component + Clone + DeserializeOwned>(name: &'static str) -> Registration<C> {
    Registration::component(name).readable()
}

#[derive(Resource, Default)]
pub(crate) struct Registry {
    /// The saved types, in the order that they are restored.
    pub(super) saved: Vec<Arc<dyn Registered>>,
    /// The components that are marked as derived.
    pub(super) derived: Vec<KnownType>,
}

/// A type's id, with the name by which another process can find the type.
#[derive(Clone, Copy)]
pub(in crate::plugin) struct KnownType {
    pub id: TypeId,
    pub name: &'static str,
}

impl KnownType {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}

type Value = Arc<dyn Any + Send + Sync>;

impl Registry {
    pub(super) fn saved_types(&self) -> impl Iterator<Item = KnownType> {
        self.saved.iter().map(|registered| registered.own_type())
    }

    /// The types that are saved or marked as derived.
    pub(in crate::plugin) fn types(&self) -> impl Iterator<Item = KnownType> {
        self.saved_types().chain(self.derived.iter().copied())
    }

    /// Each part's value, with its registration. A type that was registered after a file was saved has no part.
    pub(super) fn values(&self, parts: &[Part]) -> Result<Vec<(Arc<dyn Registered>, Value)>, SnapshotError> {
        let value = |part: &Part| match part {
            Part::Taken(registered, value) => Ok((Arc::clone(registered), Arc::clone(value))),
            Part::Text { name, ron } => {
                let registered = self.saved.iter().find(|registered| registered.name() == name);
                let name = || name.strip_prefix(GAME).unwrap_or(name).to_owned();
                let registered = registered.ok_or_else(|| SnapshotError::Unregistered(name()))?;
                let value = registered.read(ron).map_err(|cause| SnapshotError::Unreadable(name(), cause))?;
                Ok((Arc::clone(registered), value))
            }
        };
        parts.iter().map(value).collect()
    }
}

/// How values of `T` are saved. Add it to the app as a plugin.
#[derive(Clone)]
pub(crate) struct Registration<T> {
    pub name: String,
    /// One value for each of the snapshot's entities, or one for the world.
    pub take: fn(&World, &[Entity]) -> Vec<Option<T>>,
    pub put: fn(&mut World, &[Entity], Vec<Option<T>>),
    pub map_entities: fn(&mut T, &mut dyn EntityMapper),
    /// Blanks the fields that two equal simulations may differ in, before hashing.
    pub blank: fn(&mut T),
    pub read: Option<fn(&str) -> ron::error::SpannedResult<Vec<Option<T>>>>,
}

impl<T> Registration<T> {
    pub fn custom(
        name: &'static str,
        take: fn(&World, &[Entity]) -> Vec<Option<T>>,
        put: fn(&mut World, &[Entity], Vec<Option<T>>),
    ) -> Self {
        Self { name: name.to_owned(), take, put, map_entities: |_, _| {}, blank: |_| {}, read: None }
    }

    fn of_game(self) -> Self {
        Self { name: format!("{GAME}{}", self.name), ..self }
    }

    pub fn unhashed(self, blank: fn(&mut T)) -> Self {
        Self { blank, ..self }
    }

    /// Lets the type be read from a file. Otherwise it is restored only from a snapshot that has stayed in memory.
    pub fn readable(self) -> Self
    where
        T: DeserializeOwned,
    {
        Self { read: Some(|text| ron::from_str(text)), ..self }
    }
}

impl Registration<()> {
    pub fn component<C: Component + Clone>(name: &'static str) -> Registration<C> {
        let take =
            |world: &World, entities: &[Entity]| entities.iter().map(|&entity| world.get(entity).cloned()).collect();
        let put = |world: &mut World, entities: &[Entity], values: Vec<Option<C>>| {
            for (&entity, value) in entities.iter().zip(values) {
                match value {
                    Some(value) => _ = world.entity_mut(entity).insert(value),
                    None => _ = world.entity_mut(entity).remove::<C>(),
                }
            }
        };
        Registration {
            map_entities: |value, mut mapper| C::map_entities(value, &mut mapper),
            ..Registration::custom(name, take, put)
        }
    }

    pub fn resource<R: Resource + Clone>(name: &'static str) -> Registration<R> {
        Registration::custom(
            name,
            |world, _| vec![world.get_resource().cloned()],
            |world, _, mut values| match values.pop().flatten() {
                Some(value) => world.insert_resource(value),
                None => _ = world.remove_resource::<R>(),
            },
        )
    }
}

impl<T: Clone + Serialize + Send + Sync + 'static> Plugin for Registration<T> {
    fn build(&self, app: &mut App) {
        let mut registry = app.world_mut().get_resource_or_init::<Registry>();
        assert!(
            registry.saved.iter().all(|other| other.name() != self.name),
            "two saved types are named {}",
            self.name
        );
        registry.saved.push(Arc::new(self.clone()));
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// A [`Registration`] of any type.
pub(super) trait Registered: Send + Sync {
    fn name(&self) -> &str;
    fn own_type(&self) -> KnownType;
    fn take(&self, world: &World, entities: &[Entity]) -> Value;
    fn put(&self, value: &dyn Any, world: &mut World, entities: &[Entity], mapper: &mut dyn EntityMapper);
    fn digest(&self, value: &dyn Any, mapper: &mut dyn EntityMapper) -> u64;
    fn write(&self, value: &dyn Any) -> Result<String, String>;
    fn read(&self, ron: &str) -> Result<Value, String>;
}

impl<T: Clone + 'static> Registration<T> {
    fn typed(value: &dyn Any) -> &Vec<Option<T>> {
        value.downcast_ref().expect("a value stays with the registration that made it")
    }

    fn mapped(&self, value: &dyn Any, mapper: &mut dyn EntityMapper) -> Vec<Option<T>> {
        let mut values = Self::typed(value).clone();
        values.iter_mut().flatten().for_each(|value| (self.map_entities)(value, mapper));
        values
    }
}

impl<T: Clone + Serialize + Send + Sync + 'static> Registered for Registration<T> {
    fn name(&self) -> &str {
        &self.name
    }

    fn own_type(&self) -> KnownType {
        KnownType::of::<T>()
    }

    fn take(&self, world: &World, entities: &[Entity]) -> Value {
        Arc::new((self.take)(world, entities))
    }

    fn put(&self, value: &dyn Any, world: &mut World, entities: &[Entity], mapper: &mut dyn EntityMapper) {
        (self.put)(world, entities, self.mapped(value, mapper));
    }

    fn digest(&self, value: &dyn Any, mapper: &mut dyn EntityMapper) -> u64 {
        let mut values = self.mapped(value, mapper);
        values.iter_mut().flatten().for_each(self.blank);
        digest_of(&values)
    }

    fn write(&self, value: &dyn Any) -> Result<String, String> {
        let refusal = |cause: String| format!("`{}` cannot be saved: {cause}", self.name.trim_start_matches(GAME));
        let text = ron::to_string(Self::typed(value)).map_err(|error| refusal(error.to_string()))?;
        // RON writes some of serde's forms, such as `untagged` and `flatten`, that it cannot always read.
        if self.name.starts_with(GAME) {
            let again = self.read(&text).map_err(|cause| refusal(format!("it would not load: {cause}")))?;
            if digest_of(Self::typed(&*again)) != digest_of(Self::typed(value)) {
                return Err(refusal("it would load as another value".to_owned()));
            }
        }
        Ok(text)
    }

    fn read(&self, ron: &str) -> Result<Value, String> {
        let read = self.read.ok_or("this type is never read from a file")?;
        Ok(Arc::new(read(ron).map_err(|error| error.to_string())?))
    }
}
