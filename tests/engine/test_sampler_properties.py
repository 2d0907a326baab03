"""What defines each sampler, checked by brute force or against imbalanced-learn."""

import numpy as np
import pytest
from imblearn import under_sampling as oracle
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from engine.recipe import Goal
from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, numeric

SEED = 5
TESTED = set()


def defines(*names):
    """Marks a test as the one that these strategies would fail if they did something else."""
    TESTED.update(names)
    return pytest.mark.parametrize("name", names)


def test_every_strategy_has_a_test_of_what_defines_it():
    assert set(STRATEGIES) == TESTED


class Table:
    """Standardised numbers, so that plain distances between rows are those that the samplers see."""

    def __init__(self, **shape):
        frame = numeric(**shape)
        values = frame.drop(columns="class")
        values = (values - values.mean()) / values.std(ddof=0)
        self.frame = values.assign(**{"class": frame["class"]})
        self.points = values.to_numpy()
        self.is_rare = (frame["class"] == "yes").to_numpy()
        self.rare = np.flatnonzero(self.is_rare)
        self.common = np.flatnonzero(~self.is_rare)

    def resample(self, name, seed=SEED, **settings):
        # Classes that lie far apart would otherwise have their columns set aside.
        roles = dict.fromkeys(self.frame.columns[:-1], "predictor")
        return balanced(self.frame, strategy=name, roles=roles, test_share=0, seed=seed, **settings).resampled

    def distances(self, rows, others):
        return cdist(self.points[rows], self.points[others])

    def nearest(self, rows, among, k):
        """For each of `rows`, the `k` nearest of `among` other than itself."""
        distances = self.distances(rows, among)
        distances[rows[:, None] == among] = np.inf
        return among[np.argsort(distances, axis=1)[:, :k]]

    def common_neighbours(self, k):
        """For each rare row, how many of its `k` nearest rows are common."""
        neighbours = self.nearest(self.rare, np.arange(len(self.points)), k)
        return (~self.is_rare[neighbours]).sum(axis=1)

    def kept_common(self, resampled):
        return self.common[resampled.kept_mask[self.common]]


@pytest.fixture(scope="module")
def table():
    """900 common rows and 100 rare ones, some of them safe, some on the border and some surrounded."""
    return Table(distance=1.8)


def segments(resampled):
    """For each made row: the row that it starts from, that row's neighbour, and how far along it lies."""
    shares = resampled.made.parentage.shares
    starts, ends = shares.indices.reshape(-1, 2).T
    return starts, ends, shares.data[1::2]


def assert_between_neighbours(table, resampled, k=5):
    starts, ends, _ = segments(resampled)
    assert table.is_rare[starts].all()
    ranks = ends[:, None] == table.nearest(starts, table.rare, k)
    assert ranks.any(axis=1).all(), "every second parent is among the k nearest of its class"
    assert ranks.any(axis=0).all(), "each of the k nearest is used"

    made = resampled.made.values.T
    to_start = np.linalg.norm(made - table.points[starts], axis=1)
    to_end = np.linalg.norm(made - table.points[ends], axis=1)
    length = np.linalg.norm(table.points[starts] - table.points[ends], axis=1)
    np.testing.assert_allclose(to_start + to_end, length)
    np.testing.assert_allclose(np.quantile(to_start / length, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.1)


@defines("none")
def test_no_rebalancing_changes_nothing(name, table):
    resampled = table.resample(name)
    np.testing.assert_allclose(resampled.rows.matrix().T, table.points)
    assert resampled.class_weights is None


@defines("class-weights")
def test_class_weights_give_the_ratio_or_the_costs(name, table):
    resampled = table.resample(name, ratio=0.5)
    assert resampled.counts(2).tolist() == [900, 100]
    assert resampled.class_weights * [900, 100] == pytest.approx([2000 / 3, 1000 / 3])
    weights = table.resample(name, goal=Goal("cost", miss_cost=50, alarm_cost=2.5)).class_weights
    assert weights[1] / weights[0] == pytest.approx(20)


@defines("random-over")
def test_random_oversampling_repeats_the_rare_rows_in_turn(name, table):
    resampled = table.resample(name, counts={"yes": 350})
    repeats = np.bincount(resampled.copies, minlength=len(table.points))
    assert set(repeats[table.rare]) == {2, 3}
    assert not repeats[table.common].any()


@defines("noisy-over")
@pytest.mark.parametrize("noise", [0.1, 0.4])
def test_noisy_copies_move_by_a_share_of_the_spread_of_their_own_class(name, noise):
    table = Table(distance=10)
    made = table.resample(name, settings={"noise": noise}).made
    assert table.is_rare[made.parentage.first].all()
    moves = (made.values.T - table.points[made.parentage.first]) / table.points[table.rare].std(axis=0)
    np.testing.assert_allclose(moves.std(axis=0), noise, rtol=0.15)
    np.testing.assert_allclose(moves.mean(axis=0), 0, atol=0.15 * noise)


@defines("smote")
@pytest.mark.parametrize("k", [2, 5])
def test_smote_makes_rows_between_each_rare_row_and_its_nearest(name, k, table):
    resampled = table.resample(name, settings={"neighbours": k})
    assert_between_neighbours(table, resampled, k)
    starts, _, _ = segments(resampled)
    assert set(np.bincount(starts)[table.rare]) == {8}


@defines("borderline-smote")
def test_borderline_smote_starts_only_from_rows_in_danger(name, table):
    common_neighbours = table.common_neighbours(10)
    assert {0, 4, 5, 9, 10} <= set(common_neighbours)
    resampled = table.resample(name)
    starts, _, _ = segments(resampled)
    assert set(starts) == set(table.rare[(common_neighbours >= 5) & (common_neighbours < 10)])
    assert_between_neighbours(table, resampled)


@defines("adasyn")
def test_adasyn_starts_from_rows_in_proportion_to_their_common_neighbours(name, table):
    common_neighbours = table.common_neighbours(5)
    resampled = table.resample(name)
    starts, _, _ = segments(resampled)
    turns = np.bincount(starts, minlength=len(table.points))[table.rare]
    assert np.abs(turns - 800 * common_neighbours / common_neighbours.sum()).max() < 1
    assert_between_neighbours(table, resampled)


@defines("svm-smote")
def test_svm_smote_starts_from_support_vectors_and_steps_outward_only_where_it_is_safe(name, table):
    rare_first = np.r_[table.rare, table.common]
    svm = SVC().fit(table.points[rare_first], table.is_rare[rare_first])
    is_support_vector = np.isin(table.rare, rare_first[svm.support_])
    common_neighbours = table.common_neighbours(10)
    resampled = table.resample(name)
    starts, ends, gaps = segments(resampled)
    assert set(starts) == set(table.rare[is_support_vector & (common_neighbours < 10)])
    assert (ends[:, None] == table.nearest(starts, table.rare, 5)).any(axis=1).all()

    is_safe = np.isin(starts, table.rare[common_neighbours < 5])
    assert (gaps[is_safe].min(), gaps[is_safe].max()) == pytest.approx((-0.5, 0), abs=0.05)
    assert (gaps[~is_safe].min(), gaps[~is_safe].max()) == pytest.approx((0, 1), abs=0.05)
    expected = table.points[starts] + gaps[:, None] * (table.points[ends] - table.points[starts])
    within_range = expected.clip(table.points.min(axis=0), table.points.max(axis=0))
    np.testing.assert_allclose(resampled.made.values.T, within_range, atol=1e-9)


@defines("kmeans-smote")
def test_kmeans_smote_stays_within_clusters_where_the_class_gathers_and_favours_sparse_ones(
    name, table, monkeypatch
):
    fitted = []
    fit = KMeans.fit

    def fit_and_remember(kmeans, points):
        fitted.append(kmeans)
        return fit(kmeans, points)

    monkeypatch.setattr(KMeans, "fit", fit_and_remember)
    starts, ends, _ = segments(table.resample(name))
    cluster_of = cdist(table.points, fitted[0].cluster_centers_).argmin(axis=1)
    assert (cluster_of[starts] == cluster_of[ends]).all()
    assert table.is_rare[np.r_[starts, ends]].all()

    rare_counts = np.bincount(cluster_of, table.is_rare)
    twice_as_frequent = rare_counts / np.bincount(cluster_of) >= 2 * table.is_rare.mean()
    clusters = np.flatnonzero(twice_as_frequent & (rare_counts >= 3))
    assert set(cluster_of[starts]) == set(clusters)

    sparsity = []
    for cluster in clusters:
        rows = table.rare[cluster_of[table.rare] == cluster]
        to_five_nearest = np.sort(table.distances(rows, rows), axis=1)[:, 1:6]
        sparsity.append(to_five_nearest.mean() * len(rows))
    made_counts = np.bincount(cluster_of[starts])[clusters]
    np.testing.assert_allclose(made_counts, 800 * np.array(sparsity) / sum(sparsity), atol=1)


def assert_fair_sample_of_common_rows(table, kept):
    """Neither a row's position in the file nor its values sway its chance."""
    assert kept.mean() == pytest.approx(table.common.mean(), abs=50)
    np.testing.assert_allclose(
        table.points[kept].mean(axis=0), table.points[table.common].mean(axis=0), atol=0.2
    )


@defines("random-under")
def test_random_undersampling_favours_no_row(name, table):
    samples = [table.kept_common(table.resample(name, seed=seed, ratio=1 / 3)) for seed in (1, 2)]
    for kept in samples:
        assert len(kept) == 300
        assert_fair_sample_of_common_rows(table, kept)
    assert len(np.intersect1d(*samples)) == pytest.approx(100, abs=25)


@defines("nearmiss-3")
@pytest.mark.parametrize("wanted", [60, 400])
def test_nearmiss_3_keeps_the_farthest_of_a_shortlist_and_tops_up_with_the_nearest(name, wanted, table):
    to_rare = np.sort(table.distances(table.common, table.rare), axis=1)[:, :3].sum(axis=1)
    nearest_first = table.common[np.argsort(to_rare)]
    shortlisted = np.isin(nearest_first, table.nearest(table.rare, table.common, 3))
    assert 60 < shortlisted.sum() < 400
    preferred = np.r_[nearest_first[shortlisted][::-1], nearest_first[~shortlisted]]
    assert set(table.kept_common(table.resample(name, counts={"no": wanted}))) == set(preferred[:wanted])


@defines("instance-hardness")
def test_instance_hardness_keeps_the_easy_rows(name, table):
    kept_mask = table.resample(name, counts={"no": 450}).kept_mask
    # The classes differ only along the first two columns.
    towards_rare = table.points[table.common, :2].sum(axis=1)
    easiest_first = table.common[np.argsort(towards_rare)]
    assert kept_mask[easiest_first[:90]].mean() > 0.6
    assert kept_mask[easiest_first[-90:]].mean() < 0.05


def assert_averages_of_all_common_rows(table, resampled):
    shares = resampled.made.parentage.shares
    np.testing.assert_allclose(resampled.made.values.T, shares @ table.points, atol=1e-9)
    assert sorted([*shares.indices, *table.kept_common(resampled)]) == table.common.tolist()


@defines("pair-average")
def test_pair_averages_are_averages_of_near_rows(name):
    table = Table(width=2, no=400, yes=100)
    resampled = table.resample(name)
    made = resampled.made
    assert_averages_of_all_common_rows(table, resampled)
    assert set(made.parentage.shares.data) == {0.25}
    assert np.median(np.linalg.norm(made.values.T - table.points[made.parentage.first], axis=1)) < 0.2


@defines("pair-average")
def test_the_closest_pairs_are_averaged_first(name):
    table = Table(no=200, yes=50)
    distances = table.distances(table.common, table.common)
    np.fill_diagonal(distances, np.inf)
    closest_pair = table.common[list(np.unravel_index(distances.argmin(), distances.shape))]
    parents = table.resample(name, counts={"no": 199}).made.parentage.shares.indices
    assert set(parents) == set(closest_pair)


@defines("cluster-centroids")
def test_cluster_centres_are_nearly_as_tight_as_those_of_scikit_learn(name):
    table = Table(width=2, no=900, yes=20)
    resampled = table.resample(name)
    assert_averages_of_all_common_rows(table, resampled)
    pairs = resampled.made.parentage.shares.tocoo()
    np.testing.assert_allclose(pairs.data, 1 / np.bincount(pairs.row)[pairs.row])
    inertia = ((table.points[pairs.col] - resampled.made.values.T[pairs.row]) ** 2).sum()
    assert inertia < 1.2 * KMeans(20, n_init=1, random_state=0).fit(table.points[table.common]).inertia_


@defines("condensed-nn")
def test_condensing_keeps_just_the_rows_that_those_kept_before_would_get_wrong(name, table):
    first, *rest = np.random.default_rng(SEED).permutation(table.common)
    expected = [first]
    for row in rest:
        if table.distances([row], table.rare).min() < table.distances([row], expected).min():
            expected.append(row)
    assert set(table.kept_common(table.resample(name))) == set(expected)


@defines("one-sided")
def test_one_sided_selection_drops_what_one_common_row_explains_and_then_tomek_links(name, table):
    prototype = np.random.default_rng(SEED).choice(table.common)
    to_rare = table.distances(table.common, table.rare).min(axis=1)
    misclassified = table.common[to_rare < table.distances(table.common, [prototype])[:, 0]]
    condensed = np.r_[table.rare, misclassified, prototype]
    tomek = oracle.TomekLinks(sampling_strategy=[0])
    tomek.fit_resample(table.points[condensed], table.is_rare[condensed].astype(int))
    assert len(tomek.sample_indices_) < len(condensed) < len(table.points)
    assert set(np.flatnonzero(table.resample(name).kept_mask)) == set(condensed[tomek.sample_indices_])


ORACLES = {
    "tomek": oracle.TomekLinks(),
    "enn": oracle.EditedNearestNeighbours(),
    "repeated-enn": oracle.RepeatedEditedNearestNeighbours(),
    "all-knn": oracle.AllKNN(),
    "neighbourhood-cleaning": oracle.NeighbourhoodCleaningRule(),
    "nearmiss-1": oracle.NearMiss(version=1),
    "nearmiss-2": oracle.NearMiss(version=2),
}


@defines(*ORACLES)
@pytest.mark.parametrize(
    "counts", [{"no": 900, "yes": 100}, {"a": 150, "b": 60, "c": 700}, {"no": 9_000, "yes": 300}]
)
def test_the_same_rows_as_imbalanced_learn(name, counts):
    table = Table(**counts)
    ORACLES[name].fit_resample(table.points, np.unique(table.frame["class"], return_inverse=True)[1])
    assert np.flatnonzero(table.resample(name).kept_mask).tolist() == sorted(ORACLES[name].sample_indices_)


@defines("smote-under")
def test_smote_and_undersampling_meet_at_the_geometric_middle(name, table):
    resampled = table.resample(name)
    assert resampled.counts(2).tolist() == [300, 300]
    assert resampled.kept_mask[table.rare].all()
    assert_fair_sample_of_common_rows(table, table.kept_common(resampled))
    assert_between_neighbours(table, resampled)


CLEANERS_AFTER_SMOTE = {
    "smote-tomek": oracle.TomekLinks(sampling_strategy="all"),
    "smote-enn": oracle.EditedNearestNeighbours(sampling_strategy="all"),
}


@defines(*CLEANERS_AFTER_SMOTE)
def test_a_combination_cleans_every_class_after_smote_as_imbalanced_learn_does(name):
    table = Table()
    grown = table.resample("smote").rows
    cleaner = CLEANERS_AFTER_SMOTE[name]
    cleaner.fit_resample(grown.matrix().T, grown.labels)
    expected = grown.take(np.sort(cleaner.sample_indices_))
    resampled = table.resample(name)
    assert (resampled.counts(2) < resampled.before_cleaning).all()
    np.testing.assert_array_equal(resampled.rows.matrix(), expected.matrix())
    np.testing.assert_array_equal(resampled.rows.labels, expected.labels)


@defines("guided")
def test_guided_rows_hold_real_cells_and_lie_clearly_on_their_side_of_the_best_border(name):
    """The classes differ by 1.5 in x0 and x1. The best border for F1 is then where those add up to 2.5."""
    frame = numeric(distance=1.5, no=1800, yes=200)
    made = balanced(frame, strategy=name, test_share=0).resampled.made
    assert all(np.isin(values, frame[f"x{column}"]).all() for column, values in enumerate(made.values))
    distance = made.values[0] + made.values[1] - 2.5
    assert np.mean((distance > 0) == (made.labels == 1)) > 0.95
    assert np.mean(np.abs(distance) < 0.05) < 0.02
    # The common side's rows gather near the border, far from the middle of the real common rows.
    assert np.median(distance[made.labels == 0]) > -1.8
    assert (made.labels != (frame["class"] == "yes").to_numpy()[made.parentage.first]).any()
