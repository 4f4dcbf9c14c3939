package dev.keyway.run;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.output.TeeOutputStream;

/** Passes loopback connections on to a port, keeps what the clients send, and can cut them off. */
public final class Relay implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
  private final AtomicInteger refusals = new AtomicInteger();

  public Relay(int target) throws IOException {
    spawn(
        () -> {
          while (true) {
            Socket client = server.accept();
            if (refusals.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
              client.close();
              continue;
            }
            Socket behind = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.addAll(List.of(client, behind));
            spawn(() -> pass(client, behind, sent));
            spawn(() -> pass(behind, client, OutputStream.nullOutputStream()));
          }
        });
  }

  private static void spawn(Callable<?> untilClosed) {
    Thread thread = new Thread(new FutureTask<>(untilClosed));
    thread.setDaemon(true);
    thread.start();
  }

  private static long pass(Socket from, Socket to, OutputStream copy) throws IOException {
    try (to) {
      return from.getInputStream().transferTo(new TeeOutputStream(to.getOutputStream(), copy));
    }
  }

  public String address() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  /** All that clients have sent, a character a byte. */
  String sent() {
    return sent.toString(StandardCharsets.ISO_8859_1);
  }

  /** Drops the open connections. New ones are still passed on. */
  void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  /** Drops the open connections, and so many of the next. */
  public void goDown(int attempts) throws IOException {
    refusals.set(attempts);
    cut();
  }

  /** Whether it has dropped as many as it was told to. */
  public boolean isUp() {
    return refusals.get() == 0;
  }

  @Override
  public void close() throws IOException {
    server.close();
    cut();
  }
}
