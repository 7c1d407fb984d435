package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The user within a server's address that holds no password, for forms that have a field for it. */
public final class AddressUser {
    private static final Pattern PARTS = Pattern.compile("(?s)(?<scheme>[^/]+://)(?:(?<user>[^/?]*)@)?(?<rest>.*)");
    private static final Pattern PARAMETER = Pattern.compile("([?&])user=([^&]*)(&?)");
    private static final Pattern RESERVED = Pattern.compile("[%/?:#\\s]");

    private AddressUser() {}

    /** Empty if it names none. */
    public static String of(String address) {
        Matcher parameter = PARAMETER.matcher(address);
        Matcher parts = PARTS.matcher(address);
        String user = parameter.find() ? parameter.group(2) : parts.matches() ? parts.group("user") : null;
        try {
            return user == null ? "" : URLDecoder.decode(user.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException barePercentSign) {
            return user;
        }
    }

    /** With this user in place of its own, or with none for the empty one. A path stays as it is. */
    public static String with(String address, String user) {
        if (user.equals(of(address)) || !PARTS.matcher(address).matches()) {
            return address;
        }
        String bare =
                PARAMETER.matcher(address).replaceFirst(found -> found.group(3).isEmpty() ? "" : "$1");
        String escaped = RESERVED.matcher(user)
                .replaceAll(sign -> URLEncoder.encode(sign.group(), UTF_8).replace("+", "%20"));
        return PARTS.matcher(bare)
                .replaceFirst(
                        "${scheme}" + (user.isEmpty() ? "" : Matcher.quoteReplacement(escaped) + "@") + "${rest}");
    }
}
