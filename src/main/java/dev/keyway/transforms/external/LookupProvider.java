package dev.keyway.transforms.external;

import dev.keyway.data.KeywayException;
import dev.keyway.transforms.LookupResult;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Offers the lookup to Python and Beam YAML. An expansion service finds it on its class path. */
public final class LookupProvider implements SchemaTransformProvider {
  private static final String INPUT = "input";
  private static final String REFERENCE = "reference";
  private static final String OUTPUT = "output";
  private static final String MISSING = "missing";
  private static final String ERRORS = "errors";

  @Override
  public String identifier() {
    return "keyway:schematransform:lookup:v1";
  }

  @Override
  public String description() {
    return "Adds columns from a table, a query, a file or a second input called reference to each row. "
        + "Rows go on in output; missing: redirect adds the output missing, and errors: redirect the output errors.";
  }

  @Override
  public Schema configurationSchema() {
    return LookupConfiguration.SCHEMA;
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of(INPUT, REFERENCE);
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(OUTPUT, MISSING, ERRORS);
  }

  @Override
  public SchemaTransform from(Row configuration) {
    return new ConfiguredLookup(new LookupConfiguration(configuration));
  }

  private static final class ConfiguredLookup extends SchemaTransform {
    private static final long serialVersionUID = 1L;
    private final transient LookupConfiguration configuration;

    ConfiguredLookup(LookupConfiguration configuration) {
      this.configuration = configuration;
    }

    @Override
    public PCollectionRowTuple expand(PCollectionRowTuple inputs) {
      Set<String> names = inputs.getAll().keySet();
      boolean hasReference = names.equals(Set.of(INPUT, REFERENCE));
      if (!hasReference && names.size() != 1) {
        throw KeywayException.invalid(
            "a lookup takes one input, or two called input and reference; it got " + names);
      }
      LookupResult result =
          (hasReference ? inputs.get(INPUT) : inputs.getSinglePCollection())
              .apply(configuration.lookup(hasReference ? inputs.get(REFERENCE) : null));
      PCollectionRowTuple outputs = PCollectionRowTuple.of(OUTPUT, result.matched());
      if (configuration.redirects(MISSING)) {
        outputs = outputs.and(MISSING, result.missing());
      }
      return configuration.redirects(ERRORS) ? outputs.and(ERRORS, result.errors()) : outputs;
    }
  }
}
