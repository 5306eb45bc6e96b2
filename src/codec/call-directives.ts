// The directives of each call. `Given` is inferred in a call, and can be left out anywhere else.
import type { DirectiveObjectOf, DirectivesOf } from './attributes.js';
import type * as control from './names/control.js';
import type * as data from './names/data.js';
import type * as groups from './names/groups.js';
import type * as output from './names/output.js';
import type * as resources from './names/resources.js';
import type * as server from './names/server.js';
import type * as spawn from './names/spawn.js';
import type * as start from './names/start.js';

/** For `spawn`, `spawnDaemons` and `ComputeSet.launch`. */
export type SpawnDirectives<Given extends string = never> = DirectivesOf<spawn.SpawnName, Given>;

/** For `jobControl`. */
export type JobControlDirectives<Given extends string = never> = DirectivesOf<control.JobControlName, Given>;

/** For `publish`. */
export type PublishDirectives<Given extends string = never> = DirectivesOf<data.PublishName, Given>;

/** For `lookup`. */
export type LookupDirectives<Given extends string = never> = DirectivesOf<data.LookupName, Given>;

/** For `unpublish`. */
export type UnpublishDirectives<Given extends string = never> = DirectivesOf<data.UnpublishName, Given>;

/** For `allocationRequest`. */
export type AllocateDirectives<Given extends string = never> = DirectivesOf<resources.AllocateName, Given>;

/** For `resourceBlock`. */
export type ResourceBlockDirectives<Given extends string = never> = DirectivesOf<
  resources.ResourceBlockName,
  Given
>;

/** For `sessionControl`. */
export type SessionControlDirectives<Given extends string = never> = DirectivesOf<
  resources.SessionControlName,
  Given
>;

/** What `log` writes, and where. */
export type LogData<Given extends string = never> = DirectivesOf<output.LogDataName, Given>;

/** For `log`. */
export type LogDirectives<Given extends string = never> = DirectivesOf<output.LogName, Given>;

/** What `processMonitor` watches. */
export type MonitorTarget<Given extends string = never> = DirectivesOf<control.MonitorName, Given>;

/** For `processMonitor`. */
export type MonitorDirectives<Given extends string = never> = DirectivesOf<
  control.MonitorDirectiveName,
  Given
>;

/** For `getCredential` and `validateCredential`. */
export type CredentialDirectives<Given extends string = never> = DirectivesOf<control.CredentialName, Given>;

/** For `computeDistances`. */
export type DistancesDirectives<Given extends string = never> = DirectivesOf<resources.DistancesName, Given>;

/** For `fabricRegister`. */
export type FabricDirectives<Given extends string = never> = DirectivesOf<resources.FabricName, Given>;

/** For `get`, `getTyped` and `getMany`. */
export type GetDirectives<Given extends string = never> = DirectivesOf<data.GetName, Given>;

/** For `on` and `events`. */
export type EventHandlerDirectives<Given extends string = never> = DirectivesOf<
  control.EventHandlerName,
  Given
>;

/** For `Client.init` and `Session.init`. */
export type ClientInitDirectives<Given extends string = never> = DirectivesOf<start.ClientInitName, Given>;

/** For `fence` and `allgather`. */
export type FenceDirectives<Given extends string = never> = DirectivesOf<data.FenceName, Given>;

/** For `groupConstruct`. */
export type GroupConstructDirectives<Given extends string = never> = DirectivesOf<
  groups.GroupConstructName,
  Given
>;

/** For `groupInvite`. */
export type GroupInviteDirectives<Given extends string = never> = DirectivesOf<groups.GroupInviteName, Given>;

/** For `groupJoin`. */
export type GroupJoinDirectives<Given extends string = never> = DirectivesOf<groups.GroupJoinName, Given>;

/** For `connect` and `disconnect`. */
export type ConnectDirectives<Given extends string = never> = DirectivesOf<data.ConnectName, Given>;

/** For `Group.destruct`. */
export type GroupDestructDirectives<Given extends string = never> = DirectivesOf<
  groups.GroupDestructName,
  Given
>;

/** For `Group.leave`. */
export type GroupLeaveDirectives<Given extends string = never> = DirectivesOf<groups.GroupLeaveName, Given>;

/** For `Tool.attach`. */
export type AttachDirectives<Given extends string = never> = DirectivesOf<start.AttachName, Given>;

/** For `Tool.launch`. */
export type LaunchDirectives<Given extends string = never> = DirectivesOf<spawn.LaunchName, Given>;

/** For `Tool.init`. */
export type ToolInitDirectives<Given extends string = never> = DirectivesOf<start.ToolInitName, Given>;

/** For `iofPull`. */
export type IofPullDirectives<Given extends string = never> = DirectivesOf<output.IofPullName, Given>;

/** For `iofPush`. */
export type IofPushDirectives<Given extends string = never> = DirectivesOf<output.IofPushName, Given>;

/** For `attachToServer`. */
export type AttachToServerDirectives<Given extends string = never> = DirectivesOf<
  start.AttachToServerName,
  Given
>;

/** For `setServer`. */
export type SetServerDirectives<Given extends string = never> = DirectivesOf<start.SetServerName, Given>;

/** For `Server.start`. */
export type ServerStartDirectives<Given extends string = never> = DirectivesOf<start.ServerStartName, Given>;

/** For `setupApplication`. */
export type SetupApplicationDirectives<Given extends string = never> = DirectivesOf<
  server.SetupApplicationName,
  Given
>;

/** For `collectInventory` and `deliverInventory`. */
export type InventoryDirectives<Given extends string = never> = DirectivesOf<server.InventoryName, Given>;

/** For `iofDeliver`. */
export type IofDeliverDirectives<Given extends string = never> = DirectivesOf<output.IofDeliverName, Given>;

/** For one application of a job. */
export type AppDirectives<Given extends string = never> = DirectivesOf<spawn.AppName, Given>;

/** What narrows a query. */
export type QueryQualifiers<Given extends string = never> = DirectivesOf<data.QueryQualifierName, Given>;

/** `SpawnDirectives` as an object. */
export type SpawnObject<Given extends string = never> = DirectiveObjectOf<spawn.SpawnName, Given>;
