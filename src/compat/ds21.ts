/**
 * The ds21 store of libpmix 4 keeps a value that was replaced by one of another size under its key, and then
 * takes it for the live one. So there a key must never be put twice.
 */
export function losesResizedValues(): boolean {
  const { PMIX_GDS_MODULE: offered = '', PMIX_MCA_gds: chosen } = process.env;
  return offered.startsWith('ds21') && chosen !== 'hash';
}
