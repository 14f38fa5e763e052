"""Where the modules and names of release 0.1.0 are today. Paths are inside `castle_sim`."""


def _moved(old: str, new: str, modules: str) -> dict[str, str]:
    return {f"{old}.{module}": f"{new}.{module}" for module in modules.split()}


# Modules that are gone, each with the one that has its names.
MODULES = {
    **_moved("batch", "batch.report", "charts markup wording"),
    **_moved("batch", "batch.stats", "comparisons curves fragility intervals medians paired subjects"),
    **_moved("batch", "batch.storage", "manifest tally"),
    **_moved("batch", "parallel", "cluster process"),
    "batch.crew": "parallel.pool",
    "batch.store": "batch.storage.layout",
    "batch.table": "batch.storage.trials_csv",
    "batch.workers": "parallel.tasks",
    "checking": "games.checking",
    "games.tables": "games.sites",
    **_moved("games.tables", "games.sites", "heap shared site"),
    "motion.readers": "records",
    **_moved("motion.readers", "records", "assemble choose gravity knet labels layout numbers peer"),
    **_moved("motion.readers", "records", "reading smc table text timing units"),
    "simulation.validation": "validation",
    **_moved("simulation.validation", "validation", "case castles collapses single_bodies"),
    **_moved("viewer", "viewer.editing", "document leaning placing snapping study"),
    **_moved("viewer", "viewer.film", "encoding"),
    **_moved("viewer", "viewer.live", "dragging pacing trial"),
    **_moved("viewer", "viewer.scene", "camera marks picking timeline"),
    **_moved("viewer", "viewer.shell", "mouse screen window"),
    **_moved("viewer", "viewer.ui", "dialogs"),
    "viewer.drawing.deck": "viewer.drawing.card_meshes",
    "viewer.hands": "viewer.live.handling",
    "viewer.modes.parts": "viewer.modes.common",
    "viewer.playing.drawing": "viewer.playing.piles",
    "viewer.playing.table": "viewer.playing.area",
}

# Names that were renamed, or went elsewhere than the rest of their module. Each entry reads as an import:
# in the released module, from today's module, import "today's name as the released one".
NAMES = {
    "batch.cluster": {
        "parallel.dask_worker": "STOP_IDLE_AFTER as DISMISS_AFTER",
        "released.retired": "cluster_pool as ClusterPool",
    },
    "batch.crew": {"parallel.pool": "WorkerPool as Crew"},
    "batch.report": {"batch.report.page": "MOST_CHARTS, report_html"},
    "batch.store": {
        "batch.storage.layout": "CSV as TABLE",
        "batch.storage.rows": "SYNC_EVERY, Row, RowWriter, read_lines",
    },
    "batch.summary": {
        "batch.quoting": "command_line",
        "batch.stats.findings": "DesignSummary, Example, Share",
    },
    "batch.table": {"batch.storage.trials_csv": "write_csv as write_table"},
    "batch.vary": {"batch.storage.manifest": "design_name"},
    "batch.workers": {"parallel.process": "Failure, heartbeat", "parallel.tasks": "Executor as Pool"},
    "cards.poses": {"arrays": "Bools, Floats, Ints"},
    "games.scoring": {"games.scoring": "ScoredCard as Standing, scored_cards as standings"},
    "games.tables": {"games.sites": "Sites as Tables"},
    "games.tables.heap": {"games.sites.heap": "HeapSite as HeapTable"},
    "games.tables.shared": {
        "games.sites.shared": "LEAST_HALF_WIDTH, LastStanding, on_one_table, shake_together"
    },
    "motion.carry": {"motion.carry": "CarryMotion as Carry"},
    "simulation.collapse": {"simulation.sliding": "SLID, SLID_TIP"},
    "simulation.events": {"simulation.events": "CarryScript as Carry, ShakeScript as Shake"},
    "simulation.pull": {"simulation.stage": "PILE_OFFSET as DISCARD_OFFSET"},
    "simulation.validation.castles": {"validation.regressions": "EL_CENTRO_FALLS, el_centro_cases"},
    "simulation.validation.collapses": {"released.retired": "crossed_cards"},
    "viewer.background": {
        "released.retired": "in_background",
        "viewer.background": "Job as start_thread, cancel_jobs as abandon_background",
    },
    "viewer.dialogs": {"viewer.ui.saving": "Saveable, Saver"},
    "viewer.document": {"viewer.editing.document": "CastleDocument as Document"},
    "viewer.drawing.deck": {"viewer.drawing.card_meshes": "CardMeshes as Deck"},
    "viewer.film": {
        "viewer.film.rendering": "FINE_FILM, FINE_STILL, MOST_FRAMES",
        "viewer.film.shot": "SIDES",
        "viewer.film.subjects": (
            "AFTER_THE_FALL, TURNTABLE_SECONDS, BuiltCastle as Standing, ReplayedRun as Replayed"
        ),
    },
    "viewer.placing": {"viewer.editing.placing": "PlacingSite as Site"},
    "viewer.playing.building": {"viewer.playing.building": "BuildControls as Building"},
    "viewer.playing.drawing": {"viewer.playing.piles": "PileControls as Drawing"},
    "viewer.playing.pulling": {"viewer.playing.pulling": "PullControls as Pulling"},
    "viewer.playing.table": {"viewer.playing.area": "PlayArea as Table"},
    "viewer.playing.widgets": {"viewer.playing.widgets": "ScoreLine as Standing"},
    "viewer.scene": {"viewer.scene.model": "LOWEST_HEADROOM, SMALLEST_TABLE"},
    "viewer.shell": {
        "viewer.scene.picture": "Picture",
        "viewer.shell.viewer": "GLIDE_SECONDS, KEY_ORBIT, KEY_ZOOM, MESSAGE_SECONDS",
    },
    "viewer.snapping": {"viewer.editing.snapping": "Placement as Place"},
    "viewer.trial": {"viewer.live.trial": "LiveTrial as Trial"},
    "viewer.ui.layout": {"viewer.scene.picture": "LEADER, TAG_WIDTH"},
}
