package dev.millrace.connector.folder.review;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.review.SweepHolds.Question;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import dev.millrace.connector.folder.shadow.RecentActivity;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.ShadowState;
import dev.millrace.connector.folder.shadow.TableChanges;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether one look at a table may be queued. Each check throws its question, having stored it, unless an
 * approval covers every record that it is about.
 */
public final class SweepReview {
    /** More edits than this in one look are a job that goes through the table. */
    private static final int MAX_ROUTINE_EDITS = 1000;

    private final SweepHolds holds;
    private final Shadow shadow;
    private final SourceTable table;
    private final Instant now;
    private final String name;
    private final String state;
    private final BitSet approved = new BitSet();
    private boolean anyApproved;

    public SweepReview(SweepHolds holds, Shadow shadow, SourceTable table, Instant now) {
        this.holds = holds;
        this.shadow = shadow;
        this.table = table;
        this.now = now;
        this.name = shadow.state().name();
        this.state = ShadowState.epochOf(shadow.schema()) + ":"
                + shadow.state().renumbering().count() + ":"
                + shadow.state().counts().rows();
    }

    /** Whether a look at part of the table may do. Counts and questions are always about all of it. */
    public boolean allowsPart() {
        return table.records() >= shadow.records() && !isOlder() && !holds.has(name, SweepReview::isAboutChanges);
    }

    /**
     * Whether what a look at part of the table has found is a program's everyday work, whatever the rest holds. A
     * PACK, a restore, damage or a mass delete must not reach the targets slice by slice, with no slice large enough
     * to raise a question.
     */
    public boolean isRoutine(TableChanges difference) throws IOException {
        ShadowDraft draft = difference.draft();
        DraftEntries entries = draft.entries();
        if (!allowsPart()
                || difference.displacesKeys()
                || difference.givesNumbersToOtherRows()
                || difference.lost().cardinality() >= MassDeletes.MIN_ROWS
                || ZeroedRecords.find(draft).isPresent()) {
            return false;
        }
        int edited = 0;
        int replaced = 0;
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.is(entry, Fact.SAME_KEY) && !entries.is(entry, Fact.SAME_ROW)) {
                replaced += difference.likeness(entry, entry).isAnotherRow() ? 1 : 0;
                if (++edited > MAX_ROUTINE_EDITS || replaced >= RestoreCheck.MIN_UNDONE_ROWS) {
                    return false;
                }
            }
        }
        RecentActivity.Losses losses = shadow.state().activity().losses().at(now);
        return MassDeletes.find(difference, losses, new BitSet(), new BitSet()).isEmpty();
    }

    /** Whether the changes go on by an approval, which counts only once. */
    public boolean usesApproval() {
        return anyApproved;
    }

    /** Comes before keys are followed, since records that are partly zeroed may seem to share one. */
    public void checkRecords(ShadowDraft draft) {
        require(ZeroedRecords.find(draft));
    }

    /**
     * Checks the changes, and notes in their draft what later reviews need.
     *
     * @param besideRestore whether another table of the source has just been found restored
     * @param unread the records that differ and were left for later
     * @param own the records that our own writer has written, as in an undo, about which there is nothing to ask
     */
    public void checkChanges(TableChanges difference, boolean besideRestore, List<Long> unread, BitSet own)
            throws IOException {
        RecentActivity recent = shadow.state().activity();
        Duration setBack = table.writtenAt().setBackFrom(recent.writtenAt(), now);
        require(new RestoreCheck(difference, isOlder(), setBack, own).find(besideRestore, asked(Code.TABLE_RESTORED)));
        require(BlankedKeys.find(difference));
        BitSet asked = asked(Code.MASS_DELETE);
        // Time that is spent waiting for an answer is no sign that the deleting has ended.
        RecentActivity.Losses losses = holds.find(name, Code.MASS_DELETE).isPresent()
                ? recent.losses()
                : recent.losses().at(now);
        BitSet deletedByUs = difference.isRenumbered() ? new BitSet() : difference.lost();
        deletedByUs.and(own);
        approved.or(deletedByUs);
        require(MassDeletes.find(difference, losses, asked, approved));
        BitSet inQuestion = holds.open(name)
                .filter(SweepReview::isAboutChanges)
                .map(Question::recordSet)
                .orElseGet(BitSet::new);
        if (unread.stream().anyMatch(record -> inQuestion.get(Math.toIntExact(record)))) {
            throw new UnstableReadException(name);
        }
        withdrawQuestion();
        long fall = shadow.state().counts().rows() - difference.draft().counts().rows();
        difference
                .draft()
                .note(recent.written(table.writtenAt())
                        .withLosses(
                                anyApproved
                                        ? RecentActivity.Losses.NONE
                                        : losses.plus(fall - deletedByUs.cardinality())));
    }

    /** Checks a table whose structure has changed, before the change is queued. */
    public void checkSuccessor(Shadow successor) {
        if (isOlder()) {
            require(Optional.of(RestoreCheck.ofOtherStructure(shadow)));
        } else if (!ShadowState.epochOf(successor.schema()).equals(ShadowState.epochOf(shadow.schema()))) {
            // No sweep follows that could show the cause of an open question to be gone.
            requireNoQuestion(holds, name);
            require(MassDeletes.betweenCounts(shadow, successor));
        }
    }

    /** Keeps a table held although the shadow that its question was about is of no more use. */
    public static void requireNoQuestion(SweepHolds holds, String table) {
        holds.open(table).filter(SweepReview::isAboutChanges).ifPresent(question -> {
            throw new ProblemException(question.problem());
        });
    }

    /** Whether a question lasts only until the changes that it is about are queued or gone. */
    public static boolean isAboutChanges(Question question) {
        return question.code() != Code.UNCOUNTED_RECORDS;
    }

    private void withdrawQuestion() {
        holds.forget(name, question -> question.isOpen() && isAboutChanges(question));
    }

    private boolean isOlder() {
        return table.writtenAt().wentBackFrom(shadow.state().activity().writtenAt(), now);
    }

    private BitSet asked(Code code) {
        return question(code).map(Question::recordSet).orElseGet(BitSet::new);
    }

    private Optional<Question> question(Code code) {
        return holds.find(name, code).filter(question -> question.shadow().equals(state));
    }

    private void require(Optional<Suspicion> found) {
        found.ifPresent(suspicion -> {
            if (question(suspicion.question().code())
                    .filter(asked -> asked.approved() && asked.covers(suspicion.records()))
                    .isEmpty()) {
                holds.ask(name, state, suspicion);
                throw new ProblemException(suspicion.question());
            }
            approved.or(suspicion.records());
            anyApproved = true;
        });
    }
}
