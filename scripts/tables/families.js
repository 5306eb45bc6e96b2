// Which table each numeric constant of the headers belongs to.

/** The name of each C type's table in constants.ts. */
export const families = {
  pmix_rank_t: 'ranks',
  pmix_data_type_t: 'dataTypes',
  pmix_scope_t: 'scopes',
  pmix_data_range_t: 'ranges',
  pmix_persistence_t: 'persistences',
  pmix_info_directives_t: 'infoFlags',
  pmix_proc_state_t: 'procStates',
  pmix_job_state_t: 'jobStates',
  pmix_link_state_t: 'linkStates',
  pmix_alloc_directive_t: 'allocDirectives',
  pmix_alloc_inheritance_t: 'allocInheritances',
  pmix_resource_block_directive_t: 'resourceBlockDirectives',
  pmix_iof_channel_t: 'iofChannels',
  pmix_device_type_t: 'deviceTypes',
  pmix_locality_t: 'localities',
  pmix_coord_view_t: 'coordViews',
  pmix_bind_envelope_t: 'bindEnvelopes',
  pmix_group_opt_t: 'groupOptions',
  pmix_group_operation_t: 'groupOperations',
  pmix_fabric_operation_t: 'fabricOperations',
  pmix_storage_medium_t: 'storageMedia',
  pmix_storage_accessibility_t: 'storageAccessibilities',
  pmix_storage_persistence_t: 'storagePersistences',
  pmix_storage_access_type_t: 'storageAccessTypes',
  pmix_value_cmp_t: 'valueComparisons',
  pmix_boolean_t: 'booleanChecks',
};

/** Constants that do not stand below the typedef of their type. */
const strays = {
  PMIX_MAX_NSLEN: 'limits',
  PMIX_MAX_KEYLEN: 'limits',
  PMIX_APP_WILDCARD: 'appNumbers',
  PMIX_BUFFER: 'dataTypes',
  PMIX_COMPRESSED_STRING: 'dataTypes',
  PMIX_REGEX: 'dataTypes',
  PMIX_JOB_STATE_PREPPED: 'jobStates',
};

const buildSettings = new Set(['PMIX_HAVE_VISIBILITY']);

/** The table of a constant: 'statuses', a table of constants.ts, or null to leave it out. */
export function familyOf(name, cType) {
  if (buildSettings.has(name)) return null;
  if (cType === 'pmix_status_t') return 'statuses';
  const family = strays[name] ?? families[cType];
  if (!family) throw new Error(`${name} (${cType}) has no table: add it to scripts/tables/families.js`);
  return family;
}
