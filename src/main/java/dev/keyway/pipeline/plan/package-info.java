/** Checks a pipeline's steps against the real files and tables, and plans its job. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.pipeline.plan;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
