"""Every constant that changes what a learner answers, with its reason.

Gains and prices are in nats, and rows are effective rows. `benchmarks/trial.py` and
`benchmarks/models.py` show what a change here does. Constants that change only speed, or how a
table is read or a report worded, stand beside their code.
"""

import math

# The sample.
CELLS_TO_CHOOSE_ON = 400_000
"""Rows times columns. 20,000 rows of 20 columns show an effect that moves a rate by two points."""
CELLS_TO_FIT_ON = 1_500_000
"""Beyond 50,000 rows of 30 columns, a readable model gains little."""
LONGER_CELLS, LONGER_ROWS = 8_000_000, 2_000_000
"""The most that a second sample has: enough to tell a rate of 21% from 20% among 20 columns, or to
give ten rows to each of the most categories that a model may have."""
FAINT = 150.0
"""A whole sample that gains less is drawn again, longer. For 20,000 rows that is an AUC of 0.57,
where a column with a twentieth of all effects is lost in chance."""
UNSEEN = 0.02
"""So is one that would leave this share of new rows with an unseen category of a major column."""
BINS = 32
"""The codes of an ordered column. A cut that matters is refined afterwards, so more add nothing."""
MOST_COLUMNS = 100
"""Of more columns, a search goes on with those that gain most alone."""

# A number as the outcome.
USUAL_SHARE = 0.98
"""Its *spread* is the distance from the median that holds this share of the other rows."""
WIDEST = 100
"""But the spread is at most so many median distances, or beside a few huge accounts the differences
between all others would be lost in rounding."""
WILD = 4.0
"""In choosing groups, a value that lies more spreads than this from the median is clipped."""
UNPROVEN = 2.5
"""A group's mean error counts once its square is so many times its variance. k wild values give
about k, however wild, so two mistyped values don't count."""

# The folds, and the choice among candidates.
FOLDS = 5
"""Each then learns from enough rows to stand for the run on all of them."""
FEWEST_ROWS = 30
"""Fewer rows can't tell a rule from luck, so none are held out."""
ENOUGH_ROWS, ENOUGH_OF_EACH = 8000, 1000
"""Held-out rows that put an AUC within about a point: so many in all, or so many of each label.
Only as many folds are run as hold them."""
MOST_WORK = 1_200_000
"""Rows × columns × outputs × folds. Past this, two folds must do."""
SIGNAL = 4.0
"""The gain that one useless column reaches less than once in 50."""
USEFUL = 0.003
"""A gain of this share of the loss is an AUC of about 0.54: worth having, if it is real."""
NEGLIGIBLE = 0.005
"""A smaller candidate may give up this share of the best gain, about 0.001 of AUC."""
ERROR_SHARE = 0.3
"""Fewer columns may give up this share of the gain's standard error. The textbook's whole error
is too much, since both candidates are tested on the same rows."""
PRICES = (math.inf, *(2 ** (n / 2) for n in range(15, -4, -1)), 0.0)
"""The candidates of a model keep the splits that gained at least each of these."""

# Splits.
CHARGE = 0.5
"""On noise, the best of k ways to split gains about this share of ln k."""
LARGEST_STEP = 3.0
"""No Newton step is longer, in log odds. With 3, the gain follows the true reduction in log loss
even for a few rare rows in a small group, where the plain quadratic promises far too much."""
LEARNING = 3.0
"""What a split loses on held-out rows by having been chosen and estimated on others."""
CLEAR_GAIN = 10.0
"""Chance rarely gains this much, even as the best of all pairs of columns."""
SHARP = 4.0
"""A cut that gains this much more than its neighbour can be placed better than a bin can."""
LEEWAY, LEEWAY_SHARE = 1.0, 0.05
"""A rounder cut may give up a nat, which is within chance, but no more than this of the gain."""
FEWEST_IN_A_BIN = 5
"""Fewer rows are an anecdote, and get no points of their own. A segment needs twice as many."""
CLEAN = 0.25
"""A table is clean if a model leaves at most this share of a guess's loss or errors. There even
one row is believed, and an exact reduct may hold."""
MOST_LISTED = 25
"""Both sides of a column with more categories aren't listed: one says `not in`."""
LABELS_TO_SORT_BY = 4
"""With many labels, categories are lined up by the rate of each of the commonest few."""

# The scorecard.
RIDGE, RIDGE_SHARE = 150, 0.1
"""A rule's points count so many more rows that need none, so a small group gets few. In a short
table they are this share of its rows, since damping does the rest."""
TAILS = 3.0
"""The ridge is a prior of Student's with so many degrees, so that a huge effect stays huge."""
SHORT, COOLING = 200.0, 0.5
"""Where a guess loses SHORT nats, as on 300 rows at even odds, the first round takes half a step;
on fewer rows less. Each round's damping is COOLING times the last one's. A short table can't tell
which of several weak columns is best, and small steps let them share the points."""
LEAST_GAIN = 0.2
"""A rule that gains less after its charge and the ridge doesn't move the held-out loss."""
SHARE_OF_THE_BEST = 0.1
"""A round takes no rule that is much weaker than its best, so the folds can stop before it."""
SOFTMAX_STEP = 2 / 3
"""Outputs step at once, and two rival labels would each make the whole correction."""
CONDITIONS = 4
"""The columns in the longest rule that can still be read, unless the user says otherwise."""
CONCEPTS, OFFERS = 6, 30
"""A round looks into so many concepts, and weighs so many splits. Twice as many add nothing."""
PATIENCE, MOST_ROUNDS = 2, 40
"""Boosting ends so many rounds after the best. Each round refits all points, so few are needed."""
UNTESTED_ROUNDS = 12
"""Where nothing is held out, the table is tiny, and its damping is gone after so many."""
MOST_OUTPUTS = 40
"""A round's cost grows with the outputs. Labels past the commonest so many share one score of 0."""

# The tree.
DAMPING = 5.0
"""Over the labels' Gini impurity, the rows at which a side keeps half of its gain: 10 at even
odds, and 53 for a rate of 5%."""
SHRINKAGES = (8.0, 2.0, 32.0, 0.5, 100.0)
"""The folds choose how many rows like its parent's a node's rates count. The first wins a tie."""
LEAF_PRICE = 0.8
"""What each leaf must add to the held-out gain, to be worth reading."""
READABLE = 25
"""A tree gets more leaves than this only if the held-out loss asks for them."""
MOST_NODES = 40_000
"""A tree stops growing here, which bounds the time and what is fetched."""

# The choice of columns.
NEW_COLUMN_SHARE = 1 / 3
"""The gain of a column that isn't used yet counts only so much, which keeps stand-ins out."""
ALL_BUT_PERFECT = 0.04
"""A reduct that leaves at most this share of a guess's errors needs no rival."""
ROWS_A_GRANULE = 20
"""In smaller granules, a column that doesn't beat chance hides no pair either."""
PAIR_STEPS = 3
"""After so many columns, the scorecard finds a hidden pair more surely than granules do."""
FEW_CELLS = 15_000
"""A smaller sample is searched to the end. That costs little, and can find a longer parity rule."""
FLATTERY = 1.5
"""In `rank`, gains may add up to so many times what held-out rows show beyond chance. Real effects
stay within that, and a fluke that barely passed as a signal doesn't."""
SAVING = 0.15
"""With --costs, each step forbids columns worth this share of the cost, so the steps are few."""
GIVEN_AWAY, MAJOR_LABEL, NUMBER_GIVEN_AWAY = 0.8, 0.3, 0.95
"""A leak removes the first share of the entropy of a label that holds the second share of all. For
a number it has the third as its R², which only the outcome itself, or a formula of it, reaches."""

# Drivers and segments.
ENOUGH_FOR_A_RATE = 30
"""Of many labels, reports speak of the rarest that has this many rows."""
MOST_GROUPS = 4
"""Of a driver's values, apart from the missing ones: as many as are read at a glance."""
STANDS_IN = 0.5
"""A stand-in removes this share of the entropy of a driver's groups."""
TIE = 0.02
"""A further group or condition that adds less than this share of the gain isn't worth reading."""
BEAM = 8
"""The rules that the search for a segment extends. A beam of 100 finds hardly better ones."""
NAME_PRICE, MOST_NAMED = 0.5, 8
"""Each further category in a segment costs so much, and it names no more, to stay readable."""
DISTINCT_CUTS = 8
"""Neighbouring cuts part the rows much alike, so a column's are worth at most so many tries."""

# Minimal rules.
MANY_ROWS, MANY_VALUES, STEPS = 1000, 16, 8
"""MLEM2 shaves one value at a time off a number, which takes as many steps as there are rows. So
with more distinct rows than this, a cut of a column with more values than this shaves off at least
1/STEPS of the goal. Other rules result, as pure and as complete."""

# Why a metric changed.
FALSE_SPLITS = 0.02
"""The chance that a leaf where nothing moved is split, shared among all the splits that are tried.
A tree has several leaves, and one junk column in an answer spoils it."""
CLEAR_CHANGE = 2.58
"""Chance moves a figure by so many standard errors once in 100. With FALSE_SPLITS, that keeps false
alarms within 5%."""
CONDITIONS_OF_A_CHANGE = 3
"""The columns of a segment that can still be named in a sentence."""
STANDS_FOR_THE_PERIOD = 0.95
"""A column is set aside if the shares of the two periods' rows whose value the other period lacks
add up to this. A date reaches 2, and the month 11/12 where a year is compared with one January."""
OWN_LINE = 0.05
"""Values that only one period has get a line once they are this share of it, whatever their mean.
Rarer ones must matter, like any other split."""
