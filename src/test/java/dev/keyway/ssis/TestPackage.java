package dev.keyway.ssis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes a small package in format 8. It starts with an OLE DB connection named {@code dw}. */
final class TestPackage {
  final Tag root =
      new Tag(
          "DTS:Executable",
          "xmlns:DTS",
          "www.microsoft.com/SqlServer/Dts",
          "DTS:refId",
          "Package",
          "DTS:ExecutableType",
          "Microsoft.Package",
          "DTS:ObjectName",
          "Nightly");

  TestPackage() {
    root.add("DTS:Property", "DTS:Name", "PackageFormatVersion").text("8");
    manager(
        "dw",
        "OLEDB",
        "Data Source=.;Initial Catalog=Dw;Provider=SQLNCLI11.1;Integrated Security=SSPI;");
  }

  Tag manager(String name, String kind, String connectionString) {
    Tag manager =
        root.item(
            "DTS:ConnectionManager",
            "DTS:ObjectName",
            name,
            "DTS:CreationName",
            kind,
            "DTS:DTSID",
            "{" + name + "}");
    settings(manager).set("DTS:ConnectionString", connectionString);
    return manager;
  }

  static Tag settings(Tag manager) {
    return manager.child("DTS:ObjectData").child("DTS:ConnectionManager");
  }

  /** A comma-separated UTF-8 file with a header. */
  Tag flatFile(String name, String path, String... columns) {
    Tag manager = manager(name, "FLATFILE", path);
    Tag format =
        settings(manager)
            .set(
                "DTS:Format",
                "Delimited",
                "DTS:ColumnNamesInFirstDataRow",
                "True",
                "DTS:CodePage",
                "65001",
                "DTS:TextQualifier",
                "_x003C_none_x003E_");
    for (int i = 0; i < columns.length; i++) {
      format.item(
          "DTS:FlatFileColumn",
          "DTS:ObjectName",
          columns[i],
          "DTS:ColumnDelimiter",
          i + 1 < columns.length ? "_x002C_" : "_x000D__x000A_");
    }
    return manager;
  }

  /** A variable; its type is 3 for a number and 8 for text. */
  Tag variable(String name, int type, String value) {
    Tag variable =
        root.item(
            "DTS:Variable",
            "DTS:Namespace",
            "User",
            "DTS:ObjectName",
            name,
            "DTS:DTSID",
            "{" + name + "}");
    variable.add("DTS:VariableValue", "DTS:DataType", String.valueOf(type)).text(value);
    return variable;
  }

  static Tag expression(Tag owner, String property, String expression) {
    owner.add("DTS:PropertyExpression", "DTS:Name", property).text(expression);
    return owner;
  }

  static Tag task(Tag container, String type, String name) {
    return container.item(
        "DTS:Executable",
        "DTS:refId",
        container.get("DTS:refId") + "\\" + name,
        "DTS:ExecutableType",
        type,
        "DTS:ObjectName",
        name);
  }

  /** An Execute SQL task, with the variables for its parameters. */
  static Tag sql(Tag container, String name, String sql, String... variables) {
    Tag task = task(container, "Microsoft.ExecuteSQLTask", name);
    Tag data = sqlData(task).set("SQLTask:Connection", "{dw}", "SQLTask:SqlStatementSource", sql);
    for (int i = 0; i < variables.length; i++) {
      data.add(
          "SQLTask:ParameterBinding",
          "SQLTask:ParameterName",
          String.valueOf(i),
          "SQLTask:DtsVariableName",
          variables[i],
          "SQLTask:ParameterDirection",
          "Input");
    }
    return task;
  }

  static Tag returning(Tag task, String... variables) {
    Tag data = sqlData(task).set("SQLTask:ResultType", "ResultSetType_SingleRow");
    for (int i = 0; i < variables.length; i++) {
      data.add(
          "SQLTask:ResultBinding",
          "SQLTask:ResultName",
          String.valueOf(i),
          "SQLTask:DtsVariableName",
          variables[i]);
    }
    return task;
  }

  private static Tag sqlData(Tag task) {
    return task.child("DTS:ObjectData").child("SQLTask:SqlTaskData");
  }

  /** A Foreach File loop that puts each file's path (0), name (1) or stem (2) into the variable. */
  static Tag fileLoop(
      Tag container, String folder, String pattern, int retrieval, String variable) {
    Tag loop = task(container, "STOCK:FOREACHLOOP", "Each file");
    Tag properties =
        loop.add("DTS:ForEachEnumerator")
            .add("DTS:ObjectData")
            .add("ForEachFileEnumeratorProperties");
    properties.add("FEFEProperty", "Folder", folder);
    properties.add("FEFEProperty", "FileSpec", pattern);
    properties.add("FEFEProperty", "FileNameRetrievalType", String.valueOf(retrieval));
    loop.item("DTS:ForEachVariableMapping", "DTS:VariableName", variable);
    return loop;
  }

  /** A Foreach Item loop. An item is {@code type:value} for each variable, parted by bars. */
  static Tag itemLoop(Tag container, List<String> items, String... variables) {
    Tag loop = task(container, "STOCK:FOREACHLOOP", "Each item");
    Tag list = loop.add("DTS:ForEachEnumerator").add("DTS:ObjectData").add("FEIEItems");
    for (String values : items) {
      Tag item = list.add("FEIEItem");
      for (String value : values.split("\\|", -1)) {
        String[] parts = value.split(":", 2);
        item.add("FEIEItemValue", "Type", parts[0], "Value", parts[1]);
      }
    }
    for (int i = 0; i < variables.length; i++) {
      loop.item(
          "DTS:ForEachVariableMapping",
          "DTS:VariableName",
          variables[i],
          "DTS:ValueIndex",
          String.valueOf(i));
    }
    return loop;
  }

  /** Joins the tasks with success constraints, and returns the last of those. */
  static Tag inTurn(Tag container, Tag... tasks) {
    Tag constraint = null;
    for (int i = 1; i < tasks.length; i++) {
      constraint =
          container.item(
              "DTS:PrecedenceConstraint",
              "DTS:From",
              tasks[i - 1].get("DTS:refId"),
              "DTS:To",
              tasks[i].get("DTS:refId"),
              "DTS:LogicalAnd",
              "True");
    }
    return constraint;
  }

  TestFlow flow(String name) {
    return new TestFlow(root, name);
  }

  Path save(Path file) throws IOException {
    return Files.writeString(file, "<?xml version=\"1.0\"?>\n" + root);
  }
}
