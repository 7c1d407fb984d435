package dev.millrace.app.window.support;

import static dev.millrace.app.window.support.Words.text;

/** Something that a button or a menu item offers. */
public record Action(String label, Tone tone, Runnable work) {
    /** The same offer, with something done first. */
    public Action after(Runnable first) {
        return new Action(label, tone, () -> {
            first.run();
            work.run();
        });
    }

    public static Action of(String key, Runnable work) {
        return new Action(text(key), Tone.PLAIN, work);
    }

    public static Action preferred(String key, Runnable work) {
        return new Action(text(key), Tone.ACCENT, work);
    }

    public static Action destructive(String key, Runnable work) {
        return new Action(text(key), Tone.DANGER, work);
    }
}
