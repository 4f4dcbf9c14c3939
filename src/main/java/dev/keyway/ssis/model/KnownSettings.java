package dev.keyway.ssis.model;

import static dev.keyway.data.KeywayException.quote;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The settings that the import either converts, or knows to change no result. Any other that has a
 * value is marked or noted, so that none is dropped unseen.
 */
public final class KnownSettings {
  private static final Set<String> OF_COMPONENTS =
      names(
          """
      AccessMode AllowImplicitStringConversion AlwaysUseDefaultCodePage AutoExtendFactor BatchSize BindCharColumnAs
      BindCharColumnsAs BindNumericAs BulkInsertCheckConstraints BulkInsertFireTriggers BulkInsertKeepIdentity BulkInsertKeepNulls
      BulkInsertOrder BulkInsertTableName BulkInsertTablock CacheType CommandTimeout ConnectionType CopyReferenceTable
      CountDistinctKeys CountDistinctScale CurrentRowWhere DefaultCodePage Delimiters DropExistingMatchIndex
      EliminateDuplicates EnableInferredMember EscapeQualifier Exhaustive ExposeCharColumnsAsUnicode
      FailOnFixedAttributeChange FailOnLookupFailure FastLoadKeepIdentity FastLoadKeepNulls FastLoadMaxInsertCommitSize
      FastLoadOptions FetchMethod FileName FileNameColumnName FileNameVariable Header IncomingRowChangeType
      InferredMemberIndicator InsertMethod JoinType KeyScale Keys LobChunkSize MatchIndexName MatchIndexOptions
      MaxBuffersPerInput MaxInsertCommitSize MaxMemoryUsage MaxMemoryUsage64 MaxOutputMatchesPerInput MaximumThreads
      MinSimilarity NoMatchBehavior NoMatchCachePercentage NumKeyColumns OpenRowset OpenRowsetVariable Overwrite
      ParameterMap ParameterMapping PrefetchCount SamplingSeed SamplingValue
      PassThroughUnmatchedPivotKeys ReferenceMetadataXml ReferenceTableName RetainNulls
      SqlCommand SqlCommandParam SqlCommandVariable StatementTimeout TableName TableOrViewName Timeout TransactionSize
      TreatDuplicateKeysAsError TreatNullsAsEqual UpdateChangingAttributeHistory UseBulkInsertWhenPossible
      UseInlineSchema UserComponentTypeName VariableName WarmCaches WriteOption XMLData XMLDataVariable
      XMLIntegerMapping XMLSchemaDefinition""");

  /**
   * Those of a package, a container or a task, and of the data of an Execute SQL task or a data
   * flow.
   */
  private static final Set<String> OF_TASKS =
      names(
          """
      AutoAdjustBufferSize BLOBTempStoragePath BufferTempStoragePath BypassPrepare CheckSignatureOnLoad CheckpointFileName
      CodePage Connection CreationDate CreationName CreatorComputerName CreatorName DTSID DefaultBufferMaxRows
      DefaultBufferSize DelayValidation Description Disable Disabled DisableEventHandlers DumpDescriptor DumpOnAnyError
      EnableConfig EnableDump EncryptCheckpoints EngineThreads ExecutableType ExecutionAddress ExecutionLocation
      FailPackageOnFailure FailParentOnFailure ForceExecValue ForcedExecutionValue ForcedExecValue id IsStoredProc ISOLevel
      LastModifiedProductVersion LocaleID LoggingMode MaxConcurrent MaxConcurrentExecutables name ObjectName
      OfflineMode PackageFormatVersion PackagePriorityClass PackageType ProtectionLevel refId ResultType
      RunInOptimizedMode SqlStatementSource SqlStmtSourceType SuppressConfigurationWarnings TaskContact ThreadHint
      TimeOut TransactionOption TypeConversionMode UseFormatVersion version VersionBuild VersionComments VersionGUID
      VersionMajor VersionMinor
      Arguments AssignExpression BCCLine CCLine EvalExpression Executable FileAttachments FromLine
      InitExpression MessageSource PackageName Subject ToLine WorkingDirectory""");

  private KnownSettings() {}

  private static Set<String> names(String words) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(List.of(words.split("\\s+", -1)));
    return names;
  }

  /** Throws if a component of a kind that converts has a property that does not. */
  public static void checkComponent(Xml component) {
    for (Xml properties : component.all("properties")) {
      for (Xml property : properties.all("property")) {
        if (!OF_COMPONENTS.contains(property.get("name")) && isSet(property.text())) {
          throw new Unsupported(
              "its property " + quote(property.get("name")) + " has no equivalent");
        }
      }
    }
    for (Xml output : component.all("output")) {
      if (output.all("outputColumn").stream().anyMatch(column -> column.flag("UseBinaryFormat"))) {
        throw new Unsupported("it reads a column in a binary format");
      }
    }
  }

  /** Why a task of a kind that converts still cannot stand as it is, if there is a reason. */
  public static Optional<String> refusal(Xml task) {
    if (task.get("ForceExecutionResult").matches("[012]")) {
      return Optional.of("its result is forced, whatever becomes of its work");
    }
    return task.propertyExpressions().keySet().stream()
        .filter(property -> !property.startsWith("[") && !OF_TASKS.contains(property))
        .findFirst()
        .map(property -> "an expression sets its property " + quote(property));
  }

  /** Notes a task's other settings, which change how it is run rather than what it does. */
  public static void noteTask(Xml task, Remarks remarks) {
    List<Xml> holders =
        task.data().tag().matches("SqlTaskData|pipeline")
            ? List.of(task, task.data())
            : List.of(task);
    for (Xml holder : holders) {
      for (String setting : holder.settingNames()) {
        boolean isDefault =
            setting.matches("(?i)Max(imum)?ErrorCount")
                ? holder.get(setting).equals("1")
                : !isSet(holder.get(setting));
        if (!OF_TASKS.contains(setting) && !isDefault) {
          remarks.note(
              "The setting %s of %s is not converted."
                  .formatted(setting, quote(task.get("ObjectName"))));
        }
      }
    }
  }

  /** SSIS writes a setting that is off as nothing, false, 0 or -1. */
  private static boolean isSet(String value) {
    return !value.strip().matches("(?i)|false|0|-1");
  }
}
