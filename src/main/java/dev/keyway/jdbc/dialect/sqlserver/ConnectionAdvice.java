package dev.keyway.jdbc.dialect.sqlserver;

import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What to do about the usual reasons why a first connection to SQL Server fails. */
final class ConnectionAdvice {
  private ConnectionAdvice() {}

  /** The driver translates its messages, so the causes' classes decide where they can. */
  static Optional<String> of(SQLException refusal) {
    if (ExceptionUtils.indexOfType(refusal, CertificateException.class) >= 0) {
      return Optional.of(
          "The connection is encrypted, and the server's certificate could not be verified; a new server signs its own. Add one of these to the url:"
              + " ;trustStore=FILE after keytool -importcert -storetype JKS -keystore FILE -file server.cer,"
              + " ;hostNameInCertificate=NAME if only the name differs, or ;trustServerCertificate=true to encrypt without knowing who answers.");
    }
    if (ExceptionUtils.indexOfType(refusal, UnsatisfiedLinkError.class) >= 0) {
      return Optional.of(
          "Signing in as the Windows user needs Windows, and Microsoft's mssql-jdbc_auth DLL in a folder on the PATH."
              + " Otherwise add ;authenticationScheme=NTLM to the url and give the domain's user and password, or add ;authenticationScheme=JavaKerberos.");
    }
    if (String.valueOf(refusal.getMessage()).matches("(?is).*(msal4j|azure.identity).*")) {
      return Optional.of(
          "Signing in with Microsoft Entra needs azure-identity and the jars that it depends on in Keyway's drivers/ folder.");
    }
    return Optional.empty();
  }
}
