package dev.millrace.connector.receiver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.catalog.FileRights;
import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.disk.Secrets;
import dev.millrace.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;

/** A receiver's key and secret. They last in an owner-only file, so that a restart keeps the pairing. */
public final class ReceiverIdentity {
    private static final int VERSION = 1;
    private static final String ALGORITHM = "Ed25519";

    @SuppressWarnings("ArrayRecordComponent") // It is only written and read.
    private record Stored(int version, byte[] key, byte[] certificate, byte[] secret) {}

    private final PrivateKey key;
    private final Certificate certificate;
    private final PairingToken token;

    private ReceiverIdentity(Stored stored) throws GeneralSecurityException {
        if (stored.key() == null
                || stored.certificate() == null
                || stored.secret() == null
                || stored.secret().length != PairingToken.SECRET_BYTES) {
            throw new GeneralSecurityException("a part is missing");
        }
        key = KeyFactory.getInstance(ALGORITHM).generatePrivate(new PKCS8EncodedKeySpec(stored.key()));
        certificate = CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(stored.certificate()));
        token = PairingToken.of(certificate.getPublicKey(), stored.secret());
    }

    /** Reads the identity in a private folder. Makes a new one if there is none, or if told to. */
    public static ReceiverIdentity open(Disk disk, Path folder, boolean renew) throws IOException {
        Path file = folder.resolve("identity.json");
        try {
            if (renew || !disk.exists(file)) {
                disk.replace(
                        file,
                        Secrets.protect(new String(Json.write(generate()), UTF_8))
                                .getBytes(UTF_8));
            }
            FileRights.ownerOnly(file);
            String json = Secrets.tryReveal(new String(disk.readAll(file), UTF_8))
                    .orElseThrow(() -> new GeneralSecurityException("another machine protected it"));
            return new ReceiverIdentity(
                    Json.readVersioned(json.getBytes(UTF_8), Stored.class, VERSION, file.toString()));
        } catch (GeneralSecurityException e) {
            throw Code.STATE_DAMAGED.exception(
                    "%s holds no usable key.".formatted(file), "Restore it, or renew the token and pair again.");
        }
    }

    PrivateKey key() {
        return key;
    }

    Certificate certificate() {
        return certificate;
    }

    PairingToken token() {
        return token;
    }

    private static Stored generate() throws GeneralSecurityException {
        KeyPair pair = KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
        byte[] secret = new byte[PairingToken.SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return new Stored(VERSION, pair.getPrivate().getEncoded(), selfSigned(pair), secret);
    }

    /** TLS wants the key inside a certificate. Nobody reads the rest, so it is constant, and every length with it. */
    private static byte[] selfSigned(KeyPair pair) throws GeneralSecurityException {
        HexFormat hex = HexFormat.of();
        String ed25519 = "300506032b6570";
        String name = "30133111300f06035504030c08" + hex.formatHex("millrace".getBytes(StandardCharsets.US_ASCII));
        String validity = "3020170d" + hex.formatHex("000101000000Z".getBytes(StandardCharsets.US_ASCII)) + "180f"
                + hex.formatHex("99991231235959Z".getBytes(StandardCharsets.US_ASCII));
        String serial = "020101";
        String body = sequence(serial
                + ed25519
                + name
                + validity
                + name
                + hex.formatHex(pair.getPublic().getEncoded()));
        Signature signer = Signature.getInstance(ALGORITHM);
        signer.initSign(pair.getPrivate());
        signer.update(hex.parseHex(body));
        return hex.parseHex(sequence(body + ed25519 + "034100" + hex.formatHex(signer.sign())));
    }

    /** A DER sequence of 128 to 255 bytes, in hex. */
    private static String sequence(String content) {
        return "3081%02x%s".formatted(content.length() / 2, content);
    }
}
