package dev.keyway.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A pool in transaction mode, in front of a PostgreSQL database. It stops when the JVM ends. */
public final class PgBouncer {
  private PgBouncer() {}

  /** The same database, through a pool whose server connections outlive their clients. */
  public static ScratchDatabase before(ScratchDatabase database) throws IOException {
    Path program = Server.program("pgbouncer", "pgbouncer", List.of(Path.of("/usr/sbin")));
    Server server = new Server("postgres");
    int port = URI.create(database.url().substring("jdbc:".length())).getPort();
    Files.writeString(
        server.home.resolve("pool.ini"),
        """
        [databases]
        * = host=127.0.0.1 port=%s user=postgres
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %s
        unix_socket_dir =
        auth_type = any
        pool_mode = transaction
        """
            .formatted(port, server.port));
    ScratchDatabase pooled =
        new ScratchDatabase(database.url().replace(":" + port + "/", ":" + server.port + "/"));
    server.start(pooled, "KILL", program.toString(), "pool.ini");
    return pooled;
  }
}
