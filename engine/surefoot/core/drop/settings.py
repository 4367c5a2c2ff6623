"""DROP's tuned numbers, in one frozen dataclass for each stage. A scene's own settings are on its characters.

Lengths and times are an average adult's, and are scaled to each body. A step is 1/30 s for that adult. Stiffnesses and
pulls are in particle masses, since the solver folds the step's length into them.
"""

from dataclasses import dataclass, field

from .prior import LearnedPrior, Prior


@dataclass(frozen=True)
class BodySettings:
    """The particle body."""

    bone_stiffness: float = 80.0  # of a bone 0.4 m long; shorter bones are stiffer
    splint_stiffness: float = 400.0  # of the spring across a wholly stiff joint
    stiff_knee_play: float = 0.15  # radians that a wholly stiff knee may still bend
    buckling: float = 0.45  # share of the body's weight that a wholly limp hip or knee fails to carry
    widest_sag: float = 0.5  # radians that a wholly limp joint of the spine bends
    sag_speed_kept: float = 0.5  # share of its speed that such a joint keeps from one step to the next
    push_falloff: float = 0.62  # metres along the bones over which a push's effect falls to 1/e
    push_falloff_below: float = 0.28  # metres downward over which it falls again, since the ground holds the legs
    sphere_margin: float = 0.01  # metres added to a capsule's radius, to fill the dips between its spheres


@dataclass(frozen=True)
class ContactSettings:
    """Contact with the terrain, with projectiles, with other characters, and of a body with itself."""

    search_margin: float = 0.06  # metres within which a surface may be reached in a step
    allowed_overlap: float = 0.02  # metres that a clip may sink into a collider without counting as touched
    allowed_overlap_underfoot: float = 0.05  # the same for a foot on top of a collider
    deepest_own_contact: float = 0.08  # metres that a part may sink into a collider on which the clip rests it
    resting_speed: float = 0.01  # metres a step under which that part rests
    settling_steps: int = 10  # within which it must come to rest
    settling_distance: float = 0.1  # metres within which it must
    least_drop: float = 0.2  # metres under a planted foot at which its collider has ended
    separation_speed: float = 0.015  # metres a step at which a sphere leaves what it was already inside
    brushing_friction: float = 0.15  # of a body on its feet against obstacles and characters, as a share of a sole's
    projectile_friction: float = 0.3  # between a projectile and a body
    rolling_friction: float = 0.15  # of a projectile, as a share of the surface's friction
    most_rows_per_pair: int = 10  # contacts between two characters; the deepest are kept
    level_normal_z: float = 0.998  # ground whose normal rises less than this is a slope
    fastest_particle: float = 1.2  # metres a step


@dataclass(frozen=True)
class CorrectionSettings:
    """Soft correction: the residual wrench, which no contact explains, that a body is allowed."""

    sturdy_residual: float = 0.25  # body weights at a strength of 1; studio capture has 0.13 on average
    feeble_residual: float = 0.03  # body weights at a strength of 0
    full_grip_friction: float = 0.6  # below this the allowance shrinks, or it would replace grip on ice


@dataclass(frozen=True)
class PoseSettings:
    """Joint rotations from particles."""

    fastest_joint: float = 0.4  # radians a step; a nearly straight knee would snap for a few millimetres of travel
    fastest_twist: float = 0.22  # radians a step, about a limb's own axis; twice this in the trunk
    tip_return: float = 0.2  # share of the way to the guide pose that the head, hands and toes turn in a step
    guide_weight: float = 0.4  # of the guide pose in a limb's twist, where the last step's twist has a weight of 1
    hinge_weight: float = 2.0  # of the plane of a bent knee or elbow, on the same scale
    sole_weight: float = 12.0  # of a level sole, on the same scale
    levelling_height: float = 0.12  # metres from the ground within which a sole follows its slope
    deepest_skin: float = 0.004  # metres that the body may be shown below the floor


@dataclass(frozen=True)
class BalanceSettings:
    """Balancing under the motion prior."""

    prior_pull: float = 20.0  # weight of the prior's energy
    push_share: float = 0.88  # share of a push that every sample takes; the stance resists the rest
    temperature: float = 0.35  # standard deviation of the latent codes
    slow_noise_weight: float = 0.7  # of the codes' slow part, so that seeds differ in performance, not in tremor
    slow_noise_steps: int = 16  # steps between the slow part's keys
    hardest_acceleration: float = 0.13  # metres a step squared; far from its data the prior may ask for anything
    braking_from: float = 0.06  # metres a step off the goal's velocity at which braking begins
    braking_full: float = 0.075  # metres a step at which it is greatest
    braking_lead: float = 0.35  # share of the goal's speed by which both come sooner; a runner has none to spare
    braking_force: float = 0.15  # body weights
    capture_steps: int = 10  # steps of the present velocity that lead to the capture point
    easy_balance: float = 0.09  # metres from the capture point to the line between the feet, in a stance to keep
    easy_spread: float = 0.14  # metres more between the ankles than in the goal's, in a stance to keep
    sidestep_turn: float = 0.15  # radians a step that a walker turns to get past what blocks it


@dataclass(frozen=True)
class FollowSettings:
    """Following the clip, and telling what holds the clip up."""

    stiffness: float = 0.04  # share of a joint's distance from the clip that a step takes back
    damping: float = 0.3  # share of its speed that a step takes
    farthest: float = 0.3  # metres from the clip
    free_clearance: float = 0.25  # metres above its support at which a joint moves freely
    borne_on_level: float = 0.12  # m/s of a blow that it bears without a step
    borne_on_steps: float = 0.75  # the same on steps, or on what is not in the scene
    borne_inverted: float = 0.5  # m/s that it bears on its hands without falling
    borne_seated: float = 1.25  # the same on a seat or on the floor
    borne_pinned: float = 1.7  # the same with a foot that is pinned
    settled: float = 0.0002  # metres from the clip at which it is on it again
    resting_speed: float = 0.008  # metres a step
    farthest_lean: float = 0.2  # metres from a resting centre of mass to the feet, past which something else holds it
    highest_seated: float = 0.27  # metres from the pelvis down to a seat
    least_step: float = 0.1  # metres
    lowest_centre: float = 0.5  # metres; a clip whose centre of mass is lower is off its feet
    least_trunk_rise: float = 0.05  # metres from pelvis up to neck; a clip with less is off its feet


@dataclass(frozen=True)
class RigidSettings:
    """The rigid body in MuJoCo."""

    substeps: int = 5  # of MuJoCo's in each step
    contact_substeps: float = 1.2  # the time constant of contacts and joint limits
    solver_tolerance: float = 1e-4
    solver_iterations: int = 12
    armature_seconds: float = 0.012  # a joint's own inertia is its stiffness times the square of this
    least_armature: float = 0.004  # kg m^2
    damping_seconds: float = 0.07  # a joint's damping over its stiffness, at a tone of 1
    limp_damping: float = 0.007  # the same without any tone
    greatest_effort: float = 1.6  # tone times radians off the target
    fastest_joint: float = 0.6  # radians a step
    fastest_pelvis: float = 1.2  # metres a step
    most_uneven_kick: float = 0.12  # metres a step by which a hit moves a joint faster than the whole body
    mount_rate: float = 0.15  # share of the way to its goal that a joint's mount turns in a step
    hold_damping_seconds: float = 0.05  # the damping of the springs on the pelvis, over their stiffness
    farthest_hold: float = 0.15  # metres past which those springs pull no harder
    most_prisms: int = 64  # triangles of colliders that the body can meet in a step
    prism_reach: float = 0.12  # metres from the skin within which a triangle is considered
    prism_depths: tuple[float, float] = (0.02, 0.1)  # metres, of a sheet, and at most of a solid
    narrowest_prism: float = 0.04  # metres from its middle to its farthest corner
    most_neighbours: int = 2  # it can meet as many capsules in a step as this many characters have


@dataclass(frozen=True)
class ClearanceSettings:
    """Keeping the pose of a character on its feet in range, and out of itself and the scene."""

    allowed_in_scene: float = 0.008  # metres
    allowed_in_itself: float = 0.02  # metres
    range_slack: float = 0.1  # radians past the rigid body's range, or past the clip's own pose
    locked_slack: float = 0.5  # the same about an axis on which the rigid body has no hinge
    kept: float = 0.8  # share of a step's correction that the next starts from
    kept_planted: float = 0.96  # the same for a planted leg
    lifting_turn: float = 0.03  # radians of a planted leg, past which its foot is put back on the ground
    planted_compliance: float = 0.3  # of a planted leg, as a share of a swinging one's
    pelvis_compliance: float = 0.002  # of the whole body to a shift, beside `clearance.COMPLIANCE`
    swing_clearance: float = 0.016  # metres under every part of a swinging foot
    softness: float = 3e-4  # of an intrusion, in the least squares
    pin_softness: float = 3e-3  # of a planted foot's place, which gives way first
    tolerance: float = 0.004  # metres
    fastest_change: float = 0.25  # radians a step, of a correction that only keeps the body out of itself
    fastest_joint: float = 0.75  # radians a step, past which the correction is shared among more joints
    largest_give: float = 0.35  # radians of a leg or the spine, past which a planned return is given up
    iterations: int = 5
    largest_turn: float = 0.25  # radians that a joint is turned in an iteration
    impact_speed: float = 0.09  # metres a step of any joint, past which the rigid body's pose is corrected too
    fading_distance: float = 0.05  # metres from the clip within which it ends for a following character
    fading_seconds: float = 0.4  # before the character is on its clip again, in which the correction ends


@dataclass(frozen=True)
class FallSettings:
    """Falling and lying."""

    stumble_seconds: float = 0.55  # for which a sturdy character's legs try to catch it
    stride_seconds: float = 0.24  # of each of those steps
    stumble_lean: float = 0.4  # radians that the trunk is let lean into the fall meanwhile
    righting: float = 650.0  # N m/rad that keep it to that lean, while a foot is on the ground
    steadying: float = 90.0  # N m/rad toward the rotation that it has, which slows a roll once it has stopped stepping
    reach_lead: float = 0.55  # how far along the fall the hands reach, for each metre down
    hard_landing: tuple[float, float] = (2.8, 4.5)  # m/s downward between which the elbows bend to meet it
    landing_elbow: float = 0.55  # radians that they then bend more
    slackening_seconds: float = 0.8  # in which the muscles let go once the body is down
    tripping_seconds: float = 0.35  # for which a trip holds a foot back
    tripping_force: float = 0.12  # body weights on that shin
    slope_radius: float = 0.5  # metres around the body within which the slope is measured
    slopes: tuple[float, float] = (0.3, 0.5)  # gradients down which it starts to tumble, and does so fully
    longest_tumble: float = 6.0  # seconds
    roughest_slope: float = 0.26  # radii from a plane, past which the ground is an edge and no slope
    tucking_seconds: float = 0.2
    tumbling_speed: float = 0.3  # m/s down the slope, under which it stops rolling
    rolling: float = 900.0  # N m/rad that make it roll
    rolling_radius: float = 0.16  # metres that it goes down for each radian
    rolling_speeds: tuple[float, float] = (5.0, 9.0)  # rad/s, at least and at most
    turning_across: float = 0.2  # radians by which those springs lead the trunk across the slope
    unfolding_tone: float = 0.5  # for each radian that a hip or knee lies folded past a right angle
    lying_tone: float = 0.012
    settling_tone: float = 0.08  # more for each step that it has been quiet, toward the pose that it has
    grip: float = 0.75  # of clothes and skin, as a share of a sole's friction
    quiet_seconds: float = 0.35  # for which the body lies still before the fall is over
    longest_seconds: float = 2.6  # after which it need only be nearly still
    endless_seconds: float = 8.0  # after which it need not be still, if it touches something


@dataclass(frozen=True)
class RiseSettings:
    """Getting up."""

    tone: float = 7.0
    effort: float = 3.0  # most of it goes to the muscles' own damping
    planted_grip: float = 0.6  # once the limbs are in their places
    level_hold: float = 9000.0  # N/m
    vertical_hold: float = 4000.0  # N/m
    turning_hold: float = 2500.0  # N m/rad
    lift: float = 0.45  # share of the weight that is carried, so that the joints hardly sag
    grip: float = 0.25  # low, so that hands and knees can be drawn to their places
    gathering_seconds: float = 0.5  # at least, in which the limbs get from where they fell into the get-up
    farthest_followed: float = 0.14  # metres of any joint from the plan, within which it is followed exactly
    deepest_followed: tuple[float, float] = (0.012, 0.035)  # metres that it may then be in the scene, and itself
    offset_kept: float = 0.75  # share of its distance from the plan that a step then keeps
    farthest_off_plan: float = 0.3  # metres of the head at the end, past which the get-up has failed
    highest_step: float = 0.5  # metres; ground that is further above or below the body is in its way
    headroom: float = 1.75  # metres
    widest_wobble: float = 0.35  # metres around its feet that must be level, or it stands where it got up
    lowest_grip: float = 0.45  # metres up to a pinned hand by which it pulls itself up
    most_mishaps: int = 2  # falls and failed get-ups with no new hit, after which it stays down


@dataclass(frozen=True)
class FootSettings:
    """Planting and lifting the feet of a balancing body."""

    swing_clearance: float = 0.014  # metres under a swinging foot
    clearance_slope: float = 0.07  # metres more for each metre that the foot travels in a step
    landing_height: float = 0.035  # metres; a higher foot is not down, whatever the prior expects
    hover_height: float = 0.008  # metres above its clearance within which a slow foot is put down
    hover_speed: float = 0.03  # metres a step under which a foot is that slow
    hover_steps: int = 6  # steps in the air before it may be; sooner, it is only starting its swing
    widest_twist: float = 0.7  # radians between a foot and the hips
    fastest_pivot: float = 0.12  # radians a step
    trip_lift: float = 0.045  # metres a step squared, upward, for a foot that an obstacle has caught
    highest_hurdle: float = 0.65  # metres; a foot is not lifted against what is as high as this
    heel_overreach: float = 0.012  # metres past a straight leg's length at which a planted heel lifts
    ball_overreach: float = 0.125  # the same for a planted ball


@dataclass(frozen=True)
class GoalSettings:
    """Steering a character whose goal is the gait model."""

    walking_speed: float = 1.2  # m/s toward a target
    stance_speed: float = 0.72  # the same with the feet apart, as in a guard
    detour_speed: float = 0.8  # m/s round something that is in its way
    moving_speed: float = 0.3  # m/s; a slower clip counts as standing
    catch_up_speed: float = 1.5  # m/s at most, on top of the clip's own
    slowest_speed: float = 0.35  # m/s, at which it starts, stops and turns round
    acceleration: float = 1.1  # m/s^2
    turning_speed: float = 1.4  # rad/s
    arrival_distance: float = 0.3  # metres from a target at which it stops
    restart_distance: float = 0.7  # metres from a target at which it sets out again
    joining_distance: float = 0.9  # metres from a moving clip at which it starts to match the clip's phase
    phase_correction: float = 0.007  # strides that it gains or loses in a step to do so
    phase_tolerance: float = 0.07  # strides within which the phases match
    longest_lag: float = 0.35  # m/s that a walking body may lag its goal before the goal waits
    loosest_yaw: float = 0.4  # radians that the body may turn from its goal before the goal turns with it
    style_seconds: float = 2.0  # of the clip, from which a walk takes its style
    least_style: tuple[float, ...] = (0.09, 0.12, 0.25, 0.035, 0.015)  # of each field of `GaitStyle`, that counts
    most_style: tuple[float, ...] = (0.16, 0.25, 0.5, 0.16, 0.05)  # the same, that a walk can keep
    guard_width: float = 0.1  # metres more between the feet at least, so that the legs can pass
    narrowest_guard: float = 0.3  # metres between the ankles


@dataclass(frozen=True)
class WaySettings:
    """Finding a way back to the clip."""

    review_seconds: float = 0.5  # between two looks at the way
    highest_kerb: float = 0.07  # metres that the ground may rise or drop from one place on the way to the next
    spacing: float = 0.12  # metres between those places
    half_width: float = 0.1  # metres that must be clear to each side of the straight way
    detour_half_width: float = 0.32  # the same for a detour, which a walker follows less exactly
    farthest_seat: float = 1.3  # metres from its place before a seat, within which it plans its steps there
    sitting_seconds: float = 1.7
    detours: tuple[float, ...] = (0.6, 1.1, 1.8, 2.8)  # metres to the side at which a way round is tried


@dataclass(frozen=True)
class ReturnSettings:
    """The planned return to the clip."""

    pose_rate: float = 6.0  # 1/s at which the error in pose decays
    foot_rate: float = 14.0  # 1/s, for the feet
    balance_rate: float = 4.5  # 1/s, for the centre of mass
    pendulum_rate: float = 3.1  # 1/s, of the inverted pendulum that carries the centre of mass over the feet
    standing_wait: float = 1.2  # seconds after the recovery time before a standing character walks back
    near_speed: float = 0.3  # m/s at which the last of the distance is made up
    far_speed: float = 0.55  # m/s at which a long distance is made up
    turning_speed: float = 1.1  # rad/s
    longest_seconds: float = 40.0  # of one return
    swing_seconds: float = 0.36  # of a footstep that is added to the clip
    pause_seconds: float = 0.1  # after that footstep
    step_height: float = 0.04  # metres
    narrowest_stance: float = 0.13  # metres
    longest_stride: float = 0.42  # metres
    tolerance_on_the_way: float = 0.045  # metres out of place at which a standing foot takes a step
    tolerance_at_the_end: float = 0.012  # the same, once the body has arrived
    foot_yaw_lever: float = 0.15  # metres out of place that a radian of a foot's yaw counts as


@dataclass(frozen=True)
class ActingSettings:
    """Gestures. The poses and their timing are in each gesture's module."""

    longest_blow: float = 0.1  # seconds; a longer push is a shove
    felt_seconds: float = 0.35  # of a shove, that decide how hard it feels
    firm_shove: float = 1.4  # m/s of the whole body
    least_firmness: float = 0.1  # share of a firm hit, under which there is no gesture
    least_hurt: float = 0.45  # size of the gestures, under which no hand goes to the place
    largest_gesture: float = 1.6
    hurting_seconds: float = 1.9  # after a firm blow
    most_gestures: int = 16  # at once; the oldest give way
    following_rate: float = 0.75  # share of the way to its gestures that the trunk goes in a step
    fading_rate: float = 0.2  # the same once they are over
    letting_go_seconds: float = 0.55  # in which an arm goes back to its own pose
    fastest_joint: float = 0.42  # radians a step, in an arm
    deepest_sink: float = 0.26  # metres
    widest_pelvis_turn: float = 0.6  # radians
    counterweight: float = 0.9  # share of the trunk's shift of the centre of mass that the hips take back
    least_gesture: float = 0.6  # radians that the clip moves an arm in a second, for it to be paused
    least_carriage: float = 0.9  # radians between the clip's arm and a hanging one, for a walk to keep it
    staggering_seconds: float = 1.5  # after a touch, in which the hands look for something to brace on
    bracing_speed: float = 0.45  # m/s
    hurt_bracing_speed: float = 1.4  # m/s at which a hand leaves a wound to brace
    bracing_seconds: float = 1.3
    bracing_force: float = 0.35  # body weights, for each hand
    collapsing_seconds: float = 1.1  # in which a body that goes limp loses the last of its tone
    collapsing_turn: float = 600.0  # N m/rad that turn and tip it meanwhile
    writhing_seconds: float = 4.0
    writhing_tone: float = 0.4


@dataclass(frozen=True)
class DirectionSettings:
    """Pins, marks, deadlines, and a clip that waits."""

    unnoticed_miss: float = 0.003  # metres by which a clip may miss a pin and be left as it is
    widest_miss: float = 0.16  # metres that a corrected pose may be from a pin before it lets go
    widest_gap: float = 0.012  # the same once the whole body has tried to close the gap
    closing_iterations: int = 5
    farthest_lean: float = 0.25  # metres that the pelvis moves to reach a pin
    holding_force: float = 2.0  # body weights that a pinned limb bears
    farthest_mark: float = 8.0  # metres
    near_mark: float = 0.1  # metres within which it is met
    standing_range: float = 0.3  # metres within which a clip stands in one place
    staggering_pull: float = 0.2  # body weights toward a mark
    falling_pull: float = 0.9
    sliding_deceleration: float = 2.5  # m/s^2 with which a fall is brought to a stop on its mark
    recovering_share: float = 0.35  # of the time to a deadline, after which the return starts
    hurried_speed: float = 0.9  # m/s at most, of a return with a deadline
    longest_wait: float = 20.0  # seconds that a clip waits for a character that is on its feet


@dataclass(frozen=True)
class TransitionSettings:
    """When one behaviour hands over to another."""

    noticed_force: float = 0.05  # body weights; a lighter contact does not restart the recovery time
    felling_force: float = 0.25  # body weights that knock a rising character down again
    rag_doll_strength: float = 0.05  # a weaker character falls at any touch
    farthest_from_feet: float = 0.72  # metres from the centre of mass to the nearest foot, past which it falls
    fastest_caught: float = 2.9  # m/s off its goal's velocity, past which a sturdy character falls
    standing_height: float = 0.93  # metres, of the centre of mass
    lowest_share: float = 0.62  # share of the centre of mass's proper height under which the body is down
    quiet_speed: float = 0.004  # metres a step, of the mean particle or half the fastest, under which it is quiet
    longest_fidget: float = 2.0  # seconds after the clip and the last touch, when it rests even if not quiet
    fastest_drop: float = 1.0  # m/s downward, beyond its clip's, past which it falls if no foot is under it
    deepest_step: float = 0.42  # metres down to the ground under its pelvis, past which that is so too
    missed_step: tuple[float, float] = (0.12, 0.3)  # metres down under a stagger and a stride ahead, at which it falls
    missed_step_speed: float = 0.35  # m/s that it must stagger at for that
    near_pose: float = 0.035  # metres from the clip's pose at which it may return; this widens with time
    near_blend: float = 0.35  # metres from a clip that is off its feet, within which it blends onto it
    near_velocity: float = 0.004  # the same for its velocity, in metres a step


@dataclass(frozen=True)
class DropSettings:
    """All that an experiment may change about the method. The first three switch the paper's ablations."""

    prior_mean: bool = False  # use the prior's mean in place of a batch of samples
    contact_and_range: bool = True
    soft_correction: bool = True
    prior: Prior = field(default_factory=LearnedPrior)
    samples: int = 16  # drawn from the prior in each step
    iterations: int = 6  # of projective dynamics in each step
    body: BodySettings = field(default_factory=BodySettings)
    contact: ContactSettings = field(default_factory=ContactSettings)
    correction: CorrectionSettings = field(default_factory=CorrectionSettings)
    pose: PoseSettings = field(default_factory=PoseSettings)
    balance: BalanceSettings = field(default_factory=BalanceSettings)
    follow: FollowSettings = field(default_factory=FollowSettings)
    rigid: RigidSettings = field(default_factory=RigidSettings)
    clearance: ClearanceSettings = field(default_factory=ClearanceSettings)
    fall: FallSettings = field(default_factory=FallSettings)
    rise: RiseSettings = field(default_factory=RiseSettings)
    feet: FootSettings = field(default_factory=FootSettings)
    goal: GoalSettings = field(default_factory=GoalSettings)
    way: WaySettings = field(default_factory=WaySettings)
    returning: ReturnSettings = field(default_factory=ReturnSettings)
    acting: ActingSettings = field(default_factory=ActingSettings)
    direction: DirectionSettings = field(default_factory=DirectionSettings)
    transitions: TransitionSettings = field(default_factory=TransitionSettings)


DEFAULT_SETTINGS = DropSettings()
