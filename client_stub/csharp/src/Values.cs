namespace Troupe;

/// <summary>Metres. Y is up; yaw 0 faces +Z and 90 faces +X.</summary>
public readonly record struct Vec3(double X, double Y, double Z);

public readonly record struct Quat(double W, double X, double Y, double Z);

/// <summary>A colour from 0 to 255, or a dye in percents, of which 100 changes nothing.</summary>
public readonly record struct Rgb(byte R, byte G, byte B);

/// <summary>A corner on a zone's map, in whole metres.</summary>
public readonly record struct Corner(int X, int Z);

public enum Gait { Walk, Run, Sprint }

public enum ClientPhase
{
    /// <summary>Not connected yet, or waiting to try again.</summary>
    Offline,
    Greeting,
    /// <summary>Admitted, without a character.</summary>
    Lobby,
    Joining,
    Playing,
    /// <summary>For good.</summary>
    Closed,
}
