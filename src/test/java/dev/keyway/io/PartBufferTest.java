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
import org.junit.jupiter.api.Test;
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
}
