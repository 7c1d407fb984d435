package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.SMBApiException;
import com.hierynomus.smbj.SMBClient;
import com.hierynomus.smbj.SmbConfig;
import com.hierynomus.smbj.auth.AuthenticationContext;
import com.hierynomus.smbj.auth.NtlmAuthenticator;
import com.hierynomus.smbj.common.SMBRuntimeException;
import com.hierynomus.smbj.session.SMB2GuestSigningRequiredException;
import com.hierynomus.smbj.session.Session;
import com.hierynomus.smbj.share.DiskShare;
import dev.millrace.disk.SharePath;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Connects to a share. Messages are encrypted if the server can do that, and else signed. */
final class SmbLogon {
    private static final int TIMEOUT_SECONDS = 20;

    private SmbLogon() {}

    static SmbConnection connect(SharePath root, ShareLogin login) throws ShareUnavailableException {
        SmbWire wire = new SmbWire();
        boolean connected = false;
        try {
            SmbConnection connection = new SmbConnection(root, wire, share(session(root, login, wire), root, login));
            connected = true;
            return connection;
        } catch (ShareUnavailableException known) {
            throw known;
        } catch (UnknownHostException unknown) {
            throw ShareUnavailableException.outage(
                    "No server is known by the name %s.".formatted(root.host()),
                    "Check the name, or give the server's IP address.");
        } catch (IOException | SMBRuntimeException | IllegalStateException silent) {
            throw ShareUnavailableException.outage(
                    "No file server answers at %s, port %d.".formatted(root.host(), root.port()),
                    "Check that it is running, that it speaks SMB 2 or 3, and that no firewall is in the way.");
        } finally {
            if (!connected) {
                wire.cut();
            }
        }
    }

    private static Session session(SharePath root, ShareLogin login, SmbWire wire) throws IOException {
        SmbConfig config = SmbConfig.builder()
                .withSocketFactory(wire.sockets())
                .withTransportLayerFactory(wire)
                .withSecurityProvider(new SmbCiphers())
                .withAuthenticators(List.of(new NtlmAuthenticator.Factory()))
                .withSigningRequired(!login.isGuest())
                .withEncryptData(!login.isGuest())
                .withTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .build();
        String server = root.host();
        try {
            Session session = new SMBClient(config)
                    .connect(server.replaceAll("[\\[\\]]", ""), root.port())
                    .authenticate(
                            login.isGuest()
                                    ? AuthenticationContext.guest()
                                    : new AuthenticationContext(
                                            login.user(), login.password().toCharArray(), login.domain()));
            if (login.onlyEncrypted() && !session.shouldEncryptData()) {
                throw ShareUnavailableException.refusal(
                        "The server %s does not encrypt, which the address asks for.".formatted(server),
                        "Turn on SMB 3 encryption there, or leave out encrypt=required.");
            }
            return session;
        } catch (SMB2GuestSigningRequiredException takenForGuest) {
            throw ShareUnavailableException.refusal(
                    "The server %s does not know the user %s, and would let it in only as a guest."
                            .formatted(server, login),
                    "Check the user's name. For a share that is open to all, give the user guest and no password.");
        } catch (SMBApiException refused) {
            String who = "The server %s refuses the user %s".formatted(server, login);
            throw switch (SmbStatus.of(refused.getStatusCode())) {
                case BAD_LOGIN, DENIED ->
                    ShareUnavailableException.refusal(
                            who + (login.password().isEmpty() ? " without a password." : " with this password."),
                            "Check the user and the password. Write a domain's user as DOMAIN;user.");
                case PASSWORD_EXPIRED ->
                    ShareUnavailableException.refusal(
                            who + ", whose password has expired.", "Change it on the server, and then here.");
                case ACCOUNT_BARRED ->
                    ShareUnavailableException.refusal(
                            who + ", whose account is locked, disabled or restricted.",
                            "Ask the server's administrator to let it log on over the network.");
                default -> failed(root, refused);
            };
        }
    }

    private static DiskShare share(Session session, SharePath root, ShareLogin login) throws IOException {
        try {
            if (session.connectShare(root.share()) instanceof DiskShare files) {
                return files;
            }
            throw ShareUnavailableException.refusal(
                    "%s is not a share of files.".formatted(root), "Give the share that holds the tables.");
        } catch (SMBApiException refused) {
            throw switch (SmbStatus.of(refused.getStatusCode())) {
                // Samba says the same while a share's disk is not mounted.
                case NO_SHARE ->
                    ShareUnavailableException.outage(
                            "The server %s has no share %s.".formatted(root.host(), root.share()),
                            "Check the share's name, which is the first part after the server.");
                case DENIED ->
                    ShareUnavailableException.refusal(
                            "The user %s may not use the share %s.".formatted(login, root),
                            "Give that user access to the share on the server.");
                default -> failed(root, refused);
            };
        }
    }

    private static ShareUnavailableException failed(SharePath root, SMBApiException answer) {
        return ShareUnavailableException.outage(
                "The server of %s answers the logon with status 0x%08X.".formatted(root, answer.getStatusCode()),
                "Look at the server's log.");
    }
}
