package dev.millrace.change;

/** Every kind of problem, with what it does to a subscription and its OpenADS error number. */
public enum Code {
    // Definitions and statements
    INVALID_ARGUMENT(Effect.STOPS),
    DUPLICATE_NAME(Effect.STOPS),
    NOT_FOUND(Effect.STOPS, 5018),
    NO_SUCH_TABLE(Effect.STOPS, 5066),
    NO_SUCH_COLUMN(Effect.STOPS, 5063),
    STILL_IN_USE(Effect.STOPS),
    ORPHAN(Effect.STOPS),
    NO_IDENTITY(Effect.STOPS),
    BAD_EXPRESSION(Effect.STOPS, 7200),
    BAD_STATEMENT(Effect.STOPS, 7200),
    NO_DICTIONARY(Effect.STOPS, 5004),
    NOT_SUPPORTED(Effect.STOPS, 5004),
    LIMIT_EXCEEDED(Effect.STOPS),
    SERVICE_FAILED(Effect.STOPS),
    MOMENT_UNREACHABLE(Effect.STOPS),
    TARGET_NOT_EMPTY(Effect.STOPS),

    // The dictionary and our state
    DICTIONARY_DAMAGED(Effect.STOPS, 5103),
    SAP_DICTIONARY(Effect.STOPS, 5174),
    DICTIONARY_IN_USE(Effect.STOPS),
    ENGINE_GONE(Effect.STOPS, 5036),
    DEFINITIONS_VANISHED(Effect.STOPS),
    STATE_DAMAGED(Effect.STOPS, 5103),
    STATE_MOVED(Effect.STOPS),
    IO_FAILED(Effect.PASSES),
    ALERT_NOT_SENT(Effect.PASSES),
    MASS_CHANGE(Effect.PASSES),
    DISK_FULL(Effect.PASSES),
    STATE_UNWRITABLE(Effect.PASSES),

    // Tables and capture
    TABLE_UNAVAILABLE(Effect.PASSES, 5018),
    TABLE_LOCKED(Effect.PASSES),
    CHANGED_SINCE_READ(Effect.PASSES),
    TABLE_DAMAGED(Effect.STOPS, 5103),
    TABLE_ENCRYPTED(Effect.STOPS),
    TABLE_READ_ONLY(Effect.STOPS),
    MEMO_DAMAGED(Effect.STOPS, 5103),
    INDEX_DAMAGED(Effect.STOPS, 5103),
    INDEX_NOT_MAINTAINABLE(Effect.STOPS),
    UNKNOWN_CODE_PAGE(Effect.STOPS),
    CODE_PAGE_MISMATCH(Effect.STOPS),
    DIRTY_VALUE(Effect.STOPS),
    DUPLICATE_KEY(Effect.STOPS),
    KEY_DIFFERS(Effect.STOPS),
    BLANK_KEY(Effect.PASSES),
    MASS_DELETE(Effect.ASKS),
    TABLE_RESTORED(Effect.ASKS),
    RECORDS_ZEROED(Effect.ASKS),
    KEY_BLANKED(Effect.ASKS),
    UNCOUNTED_RECORDS(Effect.ASKS),
    SCHEMA_CHANGED(Effect.ASKS),
    TABLE_SET_ASIDE(Effect.ASKS),
    CAPTURE_FAILED(Effect.PASSES),

    // A source that is a server
    SOURCE_UNAVAILABLE(Effect.PASSES),
    SOURCE_LOGIN_FAILED(Effect.STOPS, 7077),
    SOURCE_UNFIT(Effect.STOPS),
    SOURCE_GAP(Effect.STOPS),

    // Queues
    QUEUE_DAMAGED(Effect.STOPS, 5103),
    QUEUE_REWRITTEN(Effect.ASKS),
    TRANSACTION_OPEN(Effect.PASSES),
    CHANGES_EXPIRED(Effect.STOPS),
    CHECKPOINT_MISMATCH(Effect.STOPS),
    ANOTHER_APPLIER(Effect.STOPS),
    REPLICATION_LOOP(Effect.STOPS),

    // Targets
    TARGET_UNREACHABLE(Effect.PASSES, 5036),
    TARGET_BUSY(Effect.PASSES),
    LOGIN_FAILED(Effect.STOPS, 7077),
    ACCESS_DENIED(Effect.STOPS, 7079),
    TARGET_UNFIT(Effect.STOPS),
    TARGET_DIFFERS(Effect.STOPS),
    RECOVERY_CONFLICT(Effect.STOPS),
    CHECKPOINT_FAILED(Effect.STOPS),
    KEY_EXISTS(Effect.CLASHES),
    ROW_MISSING(Effect.CLASHES),
    ROW_AMBIGUOUS(Effect.CLASHES),
    VALUE_DOES_NOT_FIT(Effect.CLASHES),
    TARGET_REFUSED(Effect.CLASHES),
    CONFLICT(Effect.CLASHES),
    PARENT_MISSING(Effect.PASSES),
    COUNTERS_COLLIDE(Effect.ASKS),
    LOSSY_CONVERSION(Effect.STOPS),

    EXTENSION_REFUSED(Effect.STOPS),
    EXTENSION_FAILED(Effect.STOPS),
    EXTENSION_SHUT_DOWN(Effect.STOPS),

    CANCELLED(Effect.STOPS),
    INTERNAL_ERROR(Effect.STOPS);

    /** What a problem does to the subscription that meets it. */
    public enum Effect {
        /** It may go away, so the engine waits and tries again. */
        PASSES,
        /** It stays until someone fixes it. */
        STOPS,
        /** The engine holds until someone approves. */
        ASKS,
        /** One change cannot be applied, and a decision about that change frees the queue. */
        CLASHES
    }

    private static final int GENERAL_ERROR = 5000;

    private final Effect effect;
    private final int number;

    Code(Effect effect) {
        this(effect, GENERAL_ERROR);
    }

    Code(Effect effect, int number) {
        this.effect = effect;
        this.number = number;
    }

    public Effect effect() {
        return effect;
    }

    /** Whether only a person can end a problem that holds up a subscription which is not stopped. */
    public boolean needsAttention() {
        return effect == Effect.ASKS || this == DISK_FULL || this == STATE_UNWRITABLE;
    }

    /** Whether approving frees a source that has this problem. */
    public boolean yieldsToApproval() {
        return effect == Effect.ASKS || this == TRANSACTION_OPEN || this == QUEUE_DAMAGED;
    }

    /** The number under which OpenADS reports this kind of error. */
    public int number() {
        return number;
    }

    public Problem problem(String message, String remedy) {
        return new Problem(this, message, remedy);
    }

    public ProblemException exception(String message, String remedy) {
        return new ProblemException(problem(message, remedy));
    }
}
