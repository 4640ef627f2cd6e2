//! Questions beyond one route: the nearest of several goals, getting within range, a cap on the cost.

use crate::nav::{
    Algorithm, Answer, Cell, Goals, Grid, Kind, NoRoute, Observer, Pathfinder, Request, Search, Source, cost,
    search::goals::TowardsAny,
};

/// Slack on the cap, so that a route that costs exactly the cap is accepted despite rounding.
const ROUNDING: f64 = 1.0 + 3e-6;

/// The cheapest route to any of some goals, for [`Pathfinder::ask`].
///
/// ```
/// use escort::nav::{Cell, Grid, Ground, Navigator, NoRoute, Question};
///
/// let mut navigator = Navigator::new(Grid::builder(9, 9).build(|_| Ground::GRASS)?);
/// let (archer, enemies) = (Cell::new(0, 0), [Cell::new(8, 8), Cell::new(7, 0)]);
/// let get_in_range = Question::new(archer, enemies).within(3.0);
/// assert_eq!(navigator.ask(&get_in_range).result.unwrap().goal(), Cell::new(4, 0));
/// assert_eq!(navigator.ask(&get_in_range.at_most(2.0)).result.unwrap_err(), NoRoute::TooDear);
/// # Ok::<(), escort::nav::GridError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Question {
    start: Cell,
    pub(crate) goals: Goals,
    cap: Option<f64>,
}

impl Question {
    /// To the cheapest of these cells. See [`Goals::any`].
    pub fn new(start: Cell, goals: impl IntoIterator<Item = Cell>) -> Self {
        Self::to(start, Goals::any(goals))
    }

    /// To the cheapest cell that would do.
    pub fn to(start: Cell, goals: Goals) -> Self {
        Self { start, goals, cap: None }
    }

    /// See [`Goals::within`].
    pub fn within(self, tiles: f64) -> Self {
        Self { goals: self.goals.within(tiles), ..self }
    }

    /// See [`Goals::for_kind`].
    pub fn for_kind(self, kind: &Kind) -> Self {
        Self { goals: self.goals.for_kind(kind), ..self }
    }

    /// Gives up with [`NoRoute::TooDear`] rather than search past this cost.
    pub fn at_most(self, cost: f64) -> Self {
        Self { cap: Some(cost), ..self }
    }
}

impl Request {
    /// A request for a search that ends at any of some [`Goals`]. Any cell could be the end, so JPS cannot be used.
    pub(in crate::nav) fn for_goals(start: Cell) -> Self {
        Self { algorithm: Algorithm::AStar, bypass_cache: true, ..Self::new(start, start) }
    }
}

impl Search<TowardsAny> {
    fn ask(&mut self, grid: &Grid, question: &Question, request: Request, observer: &mut impl Observer) -> Answer {
        self.open_list_mut().aim(question.goals.clone(), question.cap.map(|cap| cost::from_tiles(cap * ROUNDING)));
        let answer = self.run(grid, request, observer);
        let has_hit_cap = self.open_list_mut().has_hit_cap;
        Answer { result: answer.result.map_err(|reason| if has_hit_cap { NoRoute::TooDear } else { reason }), ..answer }
    }
}

impl Pathfinder {
    /// Whether any route leads from `start` to `goal`. No search is needed if the walls alone decide.
    pub fn can_reach(&mut self, start: Cell, goal: Cell) -> bool {
        self.grid.reach_by_walls(start, goal).unwrap_or_else(|| self.route(start, goal).is_ok())
    }

    /// Answers with at most one search, however many goals there are.
    pub fn ask(&mut self, question: &Question) -> Answer {
        self.ask_observed(question, &mut ())
    }

    pub(crate) fn ask_observed(&mut self, question: &Question, observer: &mut impl Observer) -> Answer {
        if let Some(reason) = question.goals.refusal(self.grid(), question.start) {
            return Answer { result: Err(reason), source: Source::Map, expanded: 0 };
        }
        let (mut search, cap) = (std::mem::take(&mut self.questions), question.cap.unwrap_or(f64::INFINITY));
        let mut answer = match question.goals.only_cell().map(|goal| Request::new(question.start, goal)) {
            Some(request) => self.answer_by(&request, |grid, _| search.ask(grid, question, request, observer)),
            None => search.ask(self.grid(), question, Request::for_goals(question.start), observer),
        };
        self.questions = search;
        if answer.result.as_ref().is_ok_and(|route| route.cost() > cap * ROUNDING) {
            answer.result = Err(NoRoute::TooDear);
        }
        answer
    }

    /// Every cell that can be reached from `start` for at most `cost`, each with what it costs, cheapest first.
    /// There are none if `start` is a wall.
    pub fn cells_within(&mut self, start: Cell, cost: f64) -> Vec<(Cell, f64)> {
        struct Closed(Vec<Cell>);

        impl Observer for Closed {
            fn closed(&mut self, cell: Cell) {
                self.0.push(cell);
            }
        }

        let (mut closed, mut search) = (Closed(Vec::new()), std::mem::take(&mut self.questions));
        if self.grid().ground(start).is_open() && cost >= 0.0 {
            let request = Request { algorithm: Algorithm::Dijkstra, ..Request::new(start, start) };
            search.ask(self.grid(), &Question::new(start, []).at_most(cost), request, &mut closed);
        }
        let cells = closed.0.into_iter().map(|cell| (cell, cost::to_tiles(search.cost_to(cell)))).collect();
        self.questions = search;
        cells
    }
}
