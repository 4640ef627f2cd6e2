//! Keeps the forecasts of the plan, and of the command being previewed, up to date in background tasks.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use bevy::{
    platform::time::Instant,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use crate::rules::{Command, Forecast, Run, Simulation, Stamped, ticks};

/// A level with no goal is forecast in steps of this many seconds, and at least half a step ahead.
const OPEN_ENDED: f64 = 60.0;
/// The ticks that a forecast plays between checks for cancellation and for its time slice.
const BATCH: u32 = 30;

/// The old plan's forecast stands for this long after a change, so that a quick forecast causes no flicker.
const GRACE: Duration = Duration::from_millis(250);

/// How long a forecast may run at a stretch, where it has no thread of its own.
#[derive(Resource)]
pub(crate) struct TaskSlice(pub Duration);

#[derive(Resource, Default)]
pub(crate) struct Forecasts {
    /// The plan's latest forecast, or else one that holds only the start of the run. `None` if the level is too large.
    pub(super) base: Option<Arc<Forecast>>,
    /// The command to preview while the clock is stopped.
    pub tried: Option<Command>,
    preview: Option<Forecast>,
    workers: [Worker; 2],
    /// When the plan came to differ from that of `base`.
    outdated_at: Option<Instant>,
    /// Whether the plan's forecast is taking so long that the player must be told.
    pub is_behind: bool,
}

impl Forecasts {
    /// Starts the forecasts afresh if the level has changed. The run must have just been started, with no plan yet.
    pub(super) fn reset(world: &mut World) {
        let level = &world.resource::<Run>().level;
        if !world.resource::<Self>().base.as_ref().is_some_and(|base| Arc::ptr_eq(&base.level, level)) {
            let base = Forecast::suits(level).then(|| Arc::new(Forecast::new(world, u32::MAX)));
            world.insert_resource(Self { base, ..default() });
        }
    }

    pub fn can_rewind(&self) -> bool {
        self.base.is_some()
    }

    /// The plan's complete forecast. For a moment after the plan changes, this is still the old plan's.
    pub fn of_plan(&self) -> Option<&Arc<Forecast>> {
        self.base.as_ref().filter(|base| base.is_complete())
    }

    /// The preview if there is one, or else the plan's forecast.
    pub fn shown(&self) -> Option<&Forecast> {
        self.preview().or(self.of_plan().map(Arc::as_ref))
    }

    /// The forecast with the tried command added.
    pub fn preview(&self) -> Option<&Forecast> {
        self.preview.as_ref()
    }
}

pub(super) fn update(
    mut forecasts: ResMut<Forecasts>,
    run: Res<Run>,
    slice: Option<Res<TaskSlice>>,
    time: Res<Time<Virtual>>,
) {
    let Forecasts { base: Some(base), tried, preview, workers, outdated_at, is_behind } =
        forecasts.bypass_change_detection()
    else {
        return;
    };
    for worker in &mut *workers {
        worker.slice = slice.as_ref().map(|slice| slice.0);
    }
    let step = ticks(OPEN_ENDED);
    let horizon = run.level.goal.map_or((run.tick + step / 2).next_multiple_of(step), |goal| ticks(goal.seconds));
    let is_for = |forecast: &Forecast, plan: &[Stamped]| {
        forecast.plan == plan && forecast.horizon >= horizon && forecast.is_complete()
    };

    let tried = tried.filter(|_| time.is_paused()).map(|command| run.plan_with(command));
    let mut has_news = preview.take_if(|old| tried.as_ref().is_none_or(|plan| !is_for(old, plan))).is_some();
    if !is_for(base, &run.plan) {
        if let Some(done) = workers[0].poll(base, &run.plan, horizon, None) {
            (*base, has_news) = (Arc::new(done), true);
        }
    } else if let Some(plan) = tried.filter(|_| preview.is_none()) {
        *preview = workers[1].poll(base, &plan, horizon, Some(run.tick));
        has_news |= preview.is_some();
    }
    let is_outdated = base.plan != run.plan || !base.is_complete();
    *outdated_at = is_outdated.then(|| outdated_at.unwrap_or_else(Instant::now));
    let was_behind = std::mem::replace(is_behind, outdated_at.is_some_and(|at| at.elapsed() > GRACE));
    if has_news || was_behind != *is_behind {
        forecasts.set_changed();
    }
}

/// Plays one forecast at a time, in a world that it keeps.
#[derive(Default)]
struct Worker {
    job: Option<Playout>,
    idle: Option<Simulation>,
    slice: Option<Duration>,
}

struct Playout {
    plan: Vec<Stamped>,
    horizon: u32,
    is_cancelled: Arc<AtomicBool>,
    task: Task<(Forecast, Simulation)>,
}

impl Drop for Playout {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Relaxed);
    }
}

impl Worker {
    /// Works towards the forecast of `plan`, and returns the forecast once it is complete. `preview_at` is the tick of
    /// the previewed command, if this is a preview.
    fn poll(
        &mut self,
        base: &Arc<Forecast>,
        plan: &[Stamped],
        horizon: u32,
        preview_at: Option<u32>,
    ) -> Option<Forecast> {
        let mut begun = None;
        if let Some(job) = &mut self.job {
            let is_wanted = job.plan == plan && job.horizon == horizon;
            job.is_cancelled.store(!is_wanted, Relaxed);
            let (forecast, simulation) = check_ready(&mut job.task)?;
            (self.job, self.idle) = (None, Some(simulation));
            match is_wanted {
                true if forecast.is_complete() => return Some(forecast),
                true => begun = Some(forecast),
                false => {}
            }
        }
        let (is_cancelled, idle, base) = (Arc::<AtomicBool>::default(), self.idle.take(), Arc::clone(base));
        let (is_stopped, own_plan, slice) =
            (Arc::clone(&is_cancelled), plan.to_vec(), self.slice.unwrap_or(Duration::MAX));
        let task = AsyncComputeTaskPool::get().spawn(async move {
            let (began, mut simulation) =
                (Instant::now(), idle.unwrap_or_else(|| Simulation::background(Arc::clone(&base.level))));
            let mut forecast = begun.unwrap_or_else(|| base.branch(own_plan, horizon, &mut simulation));
            forecast.patrols_at = preview_at;
            loop {
                forecast.advance(&mut simulation, BATCH, preview_at.is_none());
                if forecast.is_complete() || is_stopped.load(Relaxed) || began.elapsed() > slice {
                    return (forecast, simulation);
                }
            }
        });
        self.job = Some(Playout { plan: plan.to_vec(), horizon, is_cancelled, task });
        None
    }
}
