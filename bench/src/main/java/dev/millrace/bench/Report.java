package dev.millrace.bench;

import java.util.Locale;

/** The results, printed as they come as the rows of a Markdown table. */
final class Report {

    Report() {
        print("Work (medians)", "Millrace", "Peer", "Ratio", "Goal");
        print("---", "---:", "---:", "---:", "---");
    }

    /** Millrace against a peer. The ratio is the peer's time over ours, and should be at least the goal. */
    void ratio(String work, Timings ours, String peer, Timings theirs, double goal) {
        double ratio = theirs.medianSeconds() / ours.medianSeconds();
        print(work, seconds(ours), peer + " " + seconds(theirs), times(ratio), verdict(ratio, goal));
    }

    /** The same, where only a mean of several has a goal. */
    void ratio(String work, Timings ours, String peer, Timings theirs) {
        print(
                work,
                seconds(ours),
                peer + " " + seconds(theirs),
                times(theirs.medianSeconds() / ours.medianSeconds()),
                "");
    }

    /** Such a mean. */
    void ratio(String work, double ratio, double goal) {
        print(work, "", "", times(ratio), verdict(ratio, goal));
    }

    /** Work that has no peer. The unit reads like "rows". */
    void rate(String work, Timings ours, long count, String unit) {
        figure(work, String.format(Locale.ROOT, "%,.0f %s/s", count / ours.medianSeconds(), unit), "");
    }

    /** Any other result, with its goal in words or none. */
    void figure(String work, String value, String goal) {
        print(work, value, "", "", goal);
    }

    static String seconds(Timings timings) {
        return String.format(Locale.ROOT, "%.3f s", timings.medianSeconds());
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2fx", ratio);
    }

    private static String verdict(double ratio, double goal) {
        return String.format(Locale.ROOT, "%.1fx, %s", goal, ratio >= goal ? "met" : "MISSED");
    }

    private static void print(String work, String ours, String peer, String ratio, String goal) {
        System.out.println(String.format("| %-58s | %22s | %26s | %7s | %-14s |", work, ours, peer, ratio, goal));
    }
}
