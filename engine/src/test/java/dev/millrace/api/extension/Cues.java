package dev.millrace.api.extension;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** How a test steers an extension in a jar. It lies in the API's package, since no other is shared with that loader. */
public final class Cues {
    public interface Cue {
        Answer answer(Context context, Object subject) throws Exception;
    }

    private static final Map<String, Cues> ALL = new ConcurrentHashMap<>();

    public final String id = UUID.randomUUID().toString();
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final Map<String, Cue> cues = new ConcurrentHashMap<>();

    public Cues() {
        ALL.put(id, this);
    }

    public static Cues of(Context context) {
        return ALL.get(context.setting("cues"));
    }

    /** The event is named alone, as {@code insert}, or with its detail, as {@code insert 7}. */
    public void on(String event, Cue cue) {
        cues.put(event, cue);
    }

    public void on(String event, Answer answer) {
        on(event, (_, _) -> answer);
    }

    public void forget() {
        cues.clear();
    }

    /** The events since the last call. */
    public List<String> take() {
        List<String> taken = List.copyOf(heard);
        heard.clear();
        return taken;
    }

    public Answer hear(Context context, String event, Object detail, Object subject) throws Exception {
        String whole = (event + " " + detail).strip();
        heard.add(whole);
        Cue cue = cues.getOrDefault(whole, cues.get(event));
        return cue == null ? Answer.PROCEED : cue.answer(context, subject);
    }
}
