package dev.keyway.ssis.model;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The data flow components that convert. */
public enum ComponentKind {
  SOURCE(
      "oledbsource",
      "excelsource",
      "datareadersourceadapter",
      "adonetsource",
      "ssisodbcsrc",
      "odbcsource",
      "ssisoraclesrc",
      "oraclesource"),
  FLAT_FILE_SOURCE("flatfilesource"),
  DESTINATION(
      "oledbdestination",
      "exceldestination",
      "adonetdestination",
      "sqlserverdestination",
      "ssisodbcdst",
      "odbcdestination"),
  FLAT_FILE_DESTINATION("flatfiledestination"),
  COMMAND("oledbcommand"),
  LOOKUP("lookup"),
  CACHE("cache", "cachetransform"),
  DERIVED_COLUMN("derivedcolumn"),
  DATA_CONVERSION("dataconvert", "dataconversion"),
  COPY_COLUMN("copymap", "copycolumn"),
  CHARACTER_MAP("charactermap"),
  AUDIT("lineage", "audit"),
  CONDITIONAL_SPLIT("conditionalsplit"),
  UNION("unionall", "merge"),
  MULTICAST("multicast"),
  DISTRIBUTOR("bdd", "balanceddatadistributor"),
  ROW_SAMPLING("rowsampling"),
  PERCENTAGE_SAMPLING("pctsampling", "percentagesampling"),
  ROW_COUNT("rowcount"),
  SORT("sort"),
  MERGE_JOIN("mergejoin"),
  AGGREGATE("aggregate"),
  SLOWLY_CHANGING_DIMENSION("scd", "slowlychangingdimension"),
  FUZZY_LOOKUP("fuzzylookup", "bestmatch"),
  FUZZY_GROUPING("fuzzygrouping", "groupdups"),
  PIVOT("pivot"),
  UNPIVOT("unpivot"),
  RAW_SOURCE("rawsource"),
  RAW_DESTINATION("rawdestination"),
  RECORDSET_DESTINATION("recordsetdestination"),
  XML_SOURCE("xmlsourceadapter"),
  SCRIPT("scriptcomponenthost"),
  OTHER;

  private final String classNames;

  ComponentKind(String... classNames) {
    this.classNames = " " + String.join(" ", classNames) + " ";
  }

  public static ComponentKind of(Xml component) {
    String className = className(component);
    if (!className.startsWith("{")) {
      boolean stock = className.matches("(?i)(Microsoft|Attunity|DTSAdapter|DTSTransform)\\..*");
      return stock
          ? named(className.replaceFirst("\\.\\d+$", "").replaceFirst(".*\\.", ""))
          : OTHER;
    }
    // Each release has its own GUIDs and each language its own titles; properties never change.
    String contact = component.get("contactInfo");
    if (!contact.isBlank() && !contact.matches("(?s).*(Microsoft|by Attunity).*")) {
      return OTHER;
    }
    ComponentKind kind = byProperties(component);
    return kind == OTHER ? named(title(component)) : kind;
  }

  /** What to call a component's kind in a message. */
  public static String title(Xml component) {
    String className = className(component);
    if (className.contains("ScriptComponent") || component.has("SourceCode")) {
      return "Script Component";
    }
    // The contact begins with the title, unless it holds only the maker's notice.
    String contact = component.get("contactInfo");
    return contact.matches("[^;]{1,60};(?! All Rights).*")
        ? contact.replaceFirst(";.*", "")
        : className;
  }

  private static String className(Xml component) {
    return component.either("UserComponentTypeName", "componentClassID").replaceFirst(",.*", "");
  }

  private static ComponentKind named(String name) {
    String word = " " + name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "") + " ";
    return Stream.of(values())
        .filter(kind -> kind.classNames.contains(word) && !word.isBlank())
        .findFirst()
        .orElse(OTHER);
  }

  private static ComponentKind byProperties(Xml component) {
    List<Xml> inputs = component.all("input");
    List<Xml> outputs = component.all("output");
    List<Xml> parts =
        Stream.of(
                Stream.of(component),
                outputs.stream(),
                inputs.stream().flatMap(input -> input.all("inputColumn").stream()),
                outputs.stream().flatMap(output -> output.all("outputColumn").stream()))
            .flatMap(stream -> stream)
            .toList();
    for (Mark mark : Mark.ALL) {
      if (parts.stream().anyMatch(part -> part.has(mark.property()))) {
        return mark.kind();
      }
    }
    if (component.has("OpenRowset")) {
      return inputs.isEmpty() ? SOURCE : DESTINATION;
    }
    if (component.has("SqlCommand") && component.has("CommandTimeout") && !inputs.isEmpty()) {
      return COMMAND;
    }
    if (component.has("VariableName") && !inputs.isEmpty()) {
      return outputs.isEmpty() ? RECORDSET_DESTINATION : ROW_COUNT;
    }
    boolean copies =
        inputs.size() == 1
            && component.all("properties").stream().allMatch(all -> all.all("property").isEmpty())
            && parts.size() == 1 + outputs.size()
            && outputs.size() > 1
            && outputs.stream().noneMatch(output -> output.number("exclusionGroup") != 0);
    return copies ? MULTICAST : OTHER;
  }

  /** A property that only one kind of component has, unless an earlier mark claims it. */
  private record Mark(String property, ComponentKind kind) {
    static final List<Mark> ALL =
        List.of(
            new Mark("MatchIndexOptions", FUZZY_LOOKUP),
            new Mark("ToBeCleaned", FUZZY_GROUPING),
            new Mark("MinSimilarity", OTHER),
            new Mark("PivotUsage", PIVOT),
            new Mark("PivotKey", UNPIVOT),
            new Mark("WriteOption", RAW_DESTINATION),
            new Mark("FileNameVariable", RAW_SOURCE),
            new Mark("SqlCommandParam", LOOKUP),
            new Mark("CurrentRowWhere", SLOWLY_CHANGING_DIMENSION),
            new Mark("EliminateDuplicates", SORT),
            new Mark("JoinType", MERGE_JOIN),
            new Mark("RetainNulls", FLAT_FILE_SOURCE),
            new Mark("Overwrite", FLAT_FILE_DESTINATION),
            new Mark("BulkInsertTableName", DESTINATION),
            new Mark("AggregationType", AGGREGATE),
            new Mark("CacheColumnName", CACHE),
            new Mark("IsDefaultOut", CONDITIONAL_SPLIT),
            new Mark("FriendlyExpression", DERIVED_COLUMN),
            new Mark("SourceInputColumnLineageID", DATA_CONVERSION),
            new Mark("copyColumnId", COPY_COLUMN),
            new Mark("MapFlags", CHARACTER_MAP),
            new Mark("LineageItemSelected", AUDIT),
            new Mark("OutputColumnLineageID", UNION));
  }
}
