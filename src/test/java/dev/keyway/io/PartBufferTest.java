package dev.keyway.io;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class PartBufferTest {
  /** The limit lies within the parts, so the first stay in memory and the last go to files. */
  @Test
  void partsComeOutWholeWhereverTheyWereKept(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    List<Part> parts = new ArrayList<>();
    for (int number = 0;
        number == 0 || !Files.exists(Path.of(parts.get(number - 1).path()));
        number++) {
      try (PartBuffer buffer =
          new PartBuffer(folder.resolve("part-" + number).toString(), 4 << 20)) {
        for (int piece = 0; piece < 9; piece++) {
          byte[] bytes = new byte[300_001];
          random.nextBytes(bytes);
          buffer.write(bytes);
          expected.write(bytes);
        }
        parts.add(buffer.toPart(1));
      }
    }
    Path target = Files.createFile(folder.resolve("target"));
    try (FileChannel channel = FileChannel.open(target, StandardOpenOption.WRITE)) {
      Part.moveAll(parts, channel);
    }
    assertThat(Arrays.equals(Files.readAllBytes(target), expected.toByteArray()), is(true));
  }

  @Test
  @Timeout(60)
  void aTaskWaitsForMemoryUntilTheMoveEndsEvenInFailure(@TempDir Path folder) throws Exception {
    Path overflow = folder.resolve("part");
    FutureTask<Part> task =
        new FutureTask<>(
            () -> {
              try (PartBuffer buffer = new PartBuffer(overflow.toString(), 0)) {
                while (!Files.exists(overflow)) {
                  buffer.write(new byte[1 << 18]);
                }
                return buffer.toPart(1);
              }
            });
    CompletableFuture<Void> move = new CompletableFuture<>();
    PartBuffer.expect(move);
    Thread writer = new Thread(task);
    writer.start();
    while (writer.isAlive() && writer.getState() != Thread.State.WAITING) {
      Thread.sleep(5);
    }
    boolean hasOverflowed = Files.exists(overflow);
    move.completeExceptionally(new IOException("the disk is full"));
    Path target = Files.createFile(folder.resolve("target"));
    try (FileChannel channel = FileChannel.open(target, StandardOpenOption.WRITE)) {
      Part.moveAll(List.of(task.get()), channel);
    }
    assertThat(hasOverflowed, is(false));
    assertThat(Files.size(target), is(task.get().bytes()));
  }
}
