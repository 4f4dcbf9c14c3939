package dev.keyway.pipeline.step;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.script.RowScript;
import dev.keyway.script.ScriptCompiler;
import dev.keyway.script.ScriptStage;
import dev.keyway.step.RowSteps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.Map;

/**
 * {@code script}: gives each row to the user's own {@link RowScript}, which is compiled while
 * planning.
 */
public final class ScriptStep implements StepKind {
  private static final int LARGEST_SOURCE = 1 << 20;

  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "script",
        new Shape.Keys(
            new Shape.Key(
                "file",
                Shape.TEXT,
                "A Java file with a class that implements dev.keyway.script.RowScript."),
            new Shape.Key(
                "adds",
                new Shape.MapOf(Shape.TEXT),
                "{column: type} for the columns that it adds.")),
        "Runs your own Java on each row.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    String path = context.scope().path(settings.get("file"));
    Map<String, Type> adds = settings.find("adds").map(context.scope()::types).orElse(Map.of());
    Schema input = context.input().schema();
    Schema output = input;
    for (Map.Entry<String, Type> added : adds.entrySet()) {
      output = output.with(new Field(added.getKey(), added.getValue()));
    }
    Stage stage =
        new ScriptStage(
            ScriptCompiler.compile(path, read(path)),
            input,
            output,
            adds.keySet().stream().mapToInt(output::indexOf).toArray());
    Flow rows = context.input().apply(context.step(), stage, output);
    return new StepOutputs(RowSteps.outputs(context.step(), input, rows), path, null);
  }

  private static String read(String path) {
    try (InputStream in = Storage.open(path)) {
      if (Storage.size(path) > LARGEST_SOURCE) {
        throw KeywayException.invalid(
            path
                + " is larger than the limit of 1 MB; move most of it to a jar in the drivers folder");
      }
      return Storage.readText(in);
    } catch (CharacterCodingException e) {
      throw KeywayException.invalid(path + " is not text in UTF-8; save it so", e);
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(path, e), e);
    }
  }
}
