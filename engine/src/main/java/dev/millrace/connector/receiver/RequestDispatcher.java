package dev.millrace.connector.receiver;

import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.receiver.ReceiverProtocol.Misfit;
import dev.millrace.connector.receiver.ReceiverProtocol.Request;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.Target;
import dev.millrace.state.UnexpectedFailures;
import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out one connection's requests on its target. A frame is read to its end before any of it is done. */
final class RequestDispatcher {
    private record Answer(List<Row> rows, @Nullable Object result) {}

    private final ReadableTarget target;
    private final SchemaValidator validator;
    private final Set<String> inspected = new HashSet<>();
    // That of a write. It stays until a rollback, so that no commit can follow a write that was dropped.
    private @Nullable ProblemException failure;
    private long served;
    private boolean begun;

    RequestDispatcher(ReadableTarget target) {
        this.target = target;
        validator = new SchemaValidator(!target.keepsBytes());
    }

    static byte[] reply(long number, @Nullable Object result) {
        return new FrameWriter()
                .number(number)
                .json(null)
                .rows(List.of())
                .json(result)
                .frame();
    }

    static byte[] refusal(long number, Problem problem) {
        return new FrameWriter().number(number).json(problem).frame();
    }

    /** The name of the table at fault follows the problem, where an older sender stops reading. */
    private static byte[] refusal(long number, ProblemException failure) {
        return new FrameWriter()
                .number(number)
                .json(failure.problem())
                .bytes(failure.table().getBytes(StandardCharsets.UTF_8))
                .frame();
    }

    /** The frames of the reply, if one is due. */
    List<byte[]> serve(byte[] frame) throws ProtocolException {
        FrameReader in = new FrameReader(frame, validator);
        long number = in.number();
        // A request that went missing may have been a write, which no commit may follow.
        FrameReader.require(number == ++served);
        int tag = in.tag();
        FrameReader.require(tag < ReceiverProtocol.REQUESTS.size());
        Request request = ReceiverProtocol.REQUESTS.get(tag);
        if (request == Request.BEGIN || request == Request.ROLLBACK) {
            failure = null;
        }
        if (failure != null) {
            return request.isWrite() ? List.of() : List.of(refusal(number, failure));
        }
        FrameReader.require(begun || !request.needsTransaction());
        begun = request == Request.BEGIN || (begun && request != Request.COMMIT && request != Request.ROLLBACK);
        try {
            Supplier<Answer> work = read(request, in);
            in.end();
            Answer answer = work.get();
            return request.isWrite() ? List.of() : frames(number, answer);
        } catch (RuntimeException fault) {
            ProblemException problem = UnexpectedFailures.of(fault);
            if (request.isWrite() || request == Request.FLUSH || request == Request.COMMIT) {
                failure = problem;
                target.rollback();
            }
            return List.of(refusal(number, problem));
        }
    }

    private static List<byte[]> frames(long number, Answer answer) {
        List<byte[]> frames = new ArrayList<>();
        for (List<Row> part : RowBatches.ofRows(answer.rows(), RowBatches.BYTES)) {
            frames.add(new FrameWriter().number(number).json(null).rows(part).frame());
        }
        frames.add(reply(number, answer.result()));
        return frames;
    }

    private Supplier<Answer> read(Request request, FrameReader in) throws ProtocolException {
        return switch (request) {
            case BEGIN -> doing(in.optional(Checkpoint.class), expected -> target.begin(expected.orElse(null)));
            case CREATE -> doing(in.schema(), target::create);
            case LOAD -> doing(ofOneSchema(in.rows()), target::load);
            case FINISH_LOAD -> doing(in.schema(), target::finishLoad);
            case APPLY -> doing(in.changes(), target::apply);
            case PURGE -> doing(in.rows(), target::purge);
            case ROLLBACK -> doing(target, Target::rollback);
            case FLUSH -> doing(target, Target::flush);
            case COMMIT ->
                asking(whole(in.json(Checkpoint.class)), next -> {
                    target.commit(next);
                    return stateWith(null);
                });
            case CHECKPOINT -> asking(target, _ -> stateWith(target.checkpoint().orElse(null)));
            case OBSTACLES -> asking(target, Target::obstacles);
            case TAKE_LEFT_OUT ->
                () -> {
                    RowChanges leftOut = RowChanges.of(target.takeLeftOut());
                    return new Answer(leftOut.rows(), leftOut.kinds());
                };
            case DISTURBED_TABLES -> asking(target, Target::disturbedTables);
            case INSPECT -> asking(in.schema(), this::inspect);
            case CHECK_VALUES -> asking(in.rows(), this::misfits);
            case COUNT -> asking(in.schema(), target::count);
            case ADVANCE_COUNTERS -> asking(in.schema(), target::advanceCounters);
            case IS_LINKED -> asking(in.schema(), target::isLinked);
            case CASCADES_WITHIN -> asking(in.schema(), target::cascadesWithin);
            case RELATIONS ->
                asking(
                        in.schema(),
                        table -> target.relations(table).stream()
                                .map(ReceiverProtocol.ForeignKey::of)
                                .toList());
            case FIND, HOLD -> {
                TableSchema table = in.schema();
                List<Row> keys = in.rows();
                yield () ->
                        new Answer(request == Request.HOLD ? target.hold(table, keys) : target.find(table, keys), null);
            }
            case TABLE_IDS ->
                asking(
                        RemoteSite.readTables(in),
                        tables -> target.site()
                                .map(site -> site.idsOf(tables))
                                .orElseGet(() -> Collections.nCopies(tables.size(), "")));
            case PUT_NOTE ->
                doing(
                        in.optional(String.class),
                        text -> target.site().ifPresent(site -> site.putNote(text.orElse(null))));
            case SCAN -> {
                TableSchema table = in.schema();
                String cursor = in.json(String.class);
                yield () -> {
                    ReadableTarget.Page page = target.scan(table, cursor);
                    return new Answer(page.rows(), page.next());
                };
            }
        };
    }

    private ReceiverProtocol.TargetState stateWith(@Nullable Checkpoint checkpoint) {
        return new ReceiverProtocol.TargetState(checkpoint, target.hasLeftOut(), target.gatherTime());
    }

    private Target.Fit inspect(TableSchema table) {
        Target.Fit fit = target.inspect(table);
        inspected.add(table.name());
        return fit;
    }

    private List<Misfit> misfits(List<Row> rows) {
        Map<List<Object>, Misfit> found = new LinkedHashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            int position = i;
            BiConsumer<String, Problem> misfit = (column, problem) -> found.computeIfAbsent(
                            List.of(column, problem), _ -> new Misfit(column, problem, new ArrayList<>()))
                    .rows()
                    .add(position);
            try {
                // The sender may have inspected it over an earlier connection.
                if (!inspected.contains(rows.get(i).schema().name())) {
                    inspect(rows.get(i).schema());
                }
                target.checkValues(rows.get(i), misfit);
            } catch (ProblemException refused) {
                misfit.accept("", refused.problem());
            }
        }
        target.finishChecks();
        return List.copyOf(found.values());
    }

    private static List<Row> ofOneSchema(List<Row> rows) throws ProtocolException {
        FrameReader.require(rows.stream()
                .allMatch(row -> row.schema().equals(rows.getFirst().schema())));
        return rows;
    }

    private static Checkpoint whole(Checkpoint checkpoint) throws ProtocolException {
        FrameReader.require(checkpoint.queueId() != null);
        return checkpoint;
    }

    private static <T> Supplier<Answer> doing(T argument, Consumer<T> work) {
        return () -> {
            work.accept(argument);
            return new Answer(List.of(), null);
        };
    }

    private static <T> Supplier<Answer> asking(T argument, Function<T, Object> question) {
        return () -> new Answer(List.of(), question.apply(argument));
    }
}
