/** Staging tables, which a cluster's workers load in parallel for the launcher to publish. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.staging;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
