package dev.millrace.disk.smb;

import com.hierynomus.security.AEADBlockCipher;
import com.hierynomus.security.Mac;
import com.hierynomus.security.SecurityException;
import com.hierynomus.security.bc.BCSecurityProvider;
import com.hierynomus.security.jce.JceSecurityProvider;

/** smbj's ciphers, but the JDK's for what every message passes through, since those use the processor's instructions. */
final class SmbCiphers extends BCSecurityProvider {
    private final JceSecurityProvider jdk = new JceSecurityProvider();

    @Override
    public AEADBlockCipher getAEADBlockCipher(String name) {
        try {
            return name.contains("GCM") ? jdk.getAEADBlockCipher(name) : super.getAEADBlockCipher(name);
        } catch (SecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Mac getMac(String name) {
        try {
            return name.equalsIgnoreCase("HmacSHA256") ? jdk.getMac(name) : super.getMac(name);
        } catch (SecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
