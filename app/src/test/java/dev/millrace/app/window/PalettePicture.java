package dev.millrace.app.window;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javafx.scene.image.Image;
import javafx.scene.image.PixelFormat;

/** Reduces a picture of the window to 256 colours, which makes its file a third of the size. */
final class PalettePicture {
    private static final int COLOURS = 256;
    private static final int KEPT_EXACTLY = 96;

    private PalettePicture() {}

    static BufferedImage of(Image image) {
        int width = (int) image.getWidth();
        int height = (int) image.getHeight();
        int[] pixels = new int[width * height];
        image.getPixelReader().getPixels(0, 0, width, height, PixelFormat.getIntArgbInstance(), pixels, 0, width);
        int[] palette = paletteOf(pixels);
        Map<Integer, Integer> indexes = new HashMap<>();
        Arrays.setAll(
                pixels,
                at -> indexes.computeIfAbsent(
                        pixels[at],
                        colour -> IntStream.range(0, palette.length)
                                .boxed()
                                .min(Comparator.comparingInt(index -> distance(colour, palette[index])))
                                .orElseThrow()));
        BufferedImage picture = new BufferedImage(
                width,
                height,
                BufferedImage.TYPE_BYTE_INDEXED,
                new IndexColorModel(8, palette.length, palette, 0, false, -1, DataBuffer.TYPE_BYTE));
        picture.getRaster().setPixels(0, 0, width, height, pixels);
        return picture;
    }

    // The commonest colours are the surfaces. Each further one is that which is farthest from all chosen so far.
    private static int[] paletteOf(int[] pixels) {
        Map<Integer, Long> counts =
                IntStream.of(pixels).boxed().collect(Collectors.groupingBy(colour -> colour, Collectors.counting()));
        List<Integer> colours = counts.keySet().stream()
                .sorted(Comparator.comparing(counts::get).reversed())
                .toList();
        int[] palette = new int[Math.min(COLOURS, colours.size())];
        int[] errors = new int[colours.size()];
        Arrays.fill(errors, Integer.MAX_VALUE);
        for (int i = 0; i < palette.length; i++) {
            int chosen = colours.get(
                    i < KEPT_EXACTLY
                            ? i
                            : IntStream.range(0, errors.length)
                                    .boxed()
                                    .max(Comparator.comparingInt(at -> errors[at]))
                                    .orElseThrow());
            palette[i] = chosen;
            Arrays.setAll(errors, at -> Math.min(errors[at], distance(colours.get(at), chosen)));
        }
        return palette;
    }

    private static int distance(int one, int other) {
        int sum = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            int difference = ((one >> shift) & 0xFF) - ((other >> shift) & 0xFF);
            sum += difference * difference;
        }
        return sum;
    }
}
