package dev.keyway.jdbc.read;

import dev.keyway.jdbc.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * The launcher's open transactions whose snapshots the parts of a job's partitioned reads share.
 * They hold read locks, so close them before publishing.
 */
public final class Snapshots implements AutoCloseable {
  private final List<Session> sessions = new ArrayList<>();

  /** Keeps a session's transaction open. */
  synchronized void hold(Session session) {
    sessions.add(session);
  }

  /** Ends the transactions. A part that starts later fails. */
  @Override
  public synchronized void close() {
    sessions.forEach(Session::close);
    sessions.clear();
  }
}
