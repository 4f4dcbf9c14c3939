package dev.keyway.engine.exchange;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReceivedBlocksTest {
  private static final Schema SCHEMA = Schema.of(new Field("k", Type.INT));
  private static final Exchange EXCHANGE = new Exchange(0, SCHEMA, null, 1, false);

  @Test
  void blocksBeyondTheBudgetGoToDiskAndCanBeReadAgain(@TempDir Path folder) throws IOException {
    try (ReceivedBlocks received = new ReceivedBlocks(folder, 100)) {
      for (long n = 0; n < 50; n++) {
        received.add(
            ShuffleBlock.of(
                List.of(
                    Batch.of(Column.of(Type.INT, 2 * n)),
                    Batch.of(Column.of(Type.INT, 2 * n + 1)))));
      }
      List<ShuffleBlock> blocks = received.of(EXCHANGE);
      assertThat(blocks.get(0).content(), instanceOf(InlineBatches.class));
      assertThat(blocks.get(49).content(), instanceOf(BlockContent.Spilled.class));
      for (int pass = 0; pass < 2; pass++) {
        List<Object> values = new ArrayList<>();
        new ExchangeSource(EXCHANGE, blocks).forEach(batch -> values.add(batch.column(0).get(0)));
        assertThat(values, is(LongStream.range(0, 100).boxed().toList()));
      }
    }
    assertThat(List.of(folder.toFile().list()), is(List.of()));
  }
}
